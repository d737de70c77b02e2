# Each call stands on a line of its own, and a comment gives its verdict unless that is agreement.
suppressMessages({ library(randomForestSRC); library(ada); library(tree); library(survival) })
source("helpers.R")
data(veteran, pbc, package = "randomForestSRC")
set.seed(1)
train <- sample(nrow(veteran), 100)
fit <- rfsrc(Surv(time, status) ~ ., veteran[train, ], ntre = 20, importance = "perm", proximity = TRUE, tree.err = TRUE)
new <- predict(fit, veteran[-train, ])
ranking <- vimp(fit)
depths <- max.subtree(fit)
imputed <- rfsrc(Surv(days, status) ~ ., pbc[sample(400), ], ntree = 5, na.action = "na.impute", mtry = sqrt(17), forest = FALSE)
omitted <- rfsrc(Surv(days, status) ~ ., pbc, ntree = 5, sampsize = function(n) n / 2, block.size = 2, ntime = NULL, membership = TRUE)
some <- predict(omitted, transform(pbc[300:340, ], status = replace(status, 2, NA)))
own <- predict(omitted)

grow <- function(rows) {
  # in a function
  tree(Sepal.Length ~ . - Petal.Width, rows, mindev = 0.005)
}
first <- tree(Species ~ ., iris, subset = sample(150, 100), split = "gini", model = TRUE)
for (i in 1:12) {
  grown <- grow(iris[sample(150, 100), ])
  lengths <- predict(grown, iris)
}
sourced <- fit_tree(iris)
cv <- cv.tree(first, FUN = prune.misclass, K = 5)
pruned <- prune.misclass(first, best = 3)
sequence <- prune.tree(first, newdata = iris)
labels <- predict(pruned, iris, type = "class")
wrong <- misclass.tree(pruned)
listed <- do.call(tree, list(Species ~ ., iris))

two <- droplevels(iris[51:150, ])
boosted <- ada(Species ~ ., two, iter = 5, control = rpart.control(maxdepth = 2, cp = -1))
both <- predict(boosted, two, type = "both")
early <- predict(boosted, two, type = "F", n.iter = 3)
gentle <- ada(two[1:4], two$Species, iter = 5, type = "g", loss = "l")
scores <- varplot(gentle, FALSE, "scores")

cox <- coxph(Surv(time, status) ~ age, veteran, ties = "exact") # not covered
cars <- rfsrc(cbind(mpg, hp) ~ ., mtcars, ntree = 3) # not covered
miles <- predict(cars, mtcars) # not covered
weighted <- tree(Species ~ ., iris, weights = rep(1:2, 75)) # not covered
failed <- try(tree(nothing ~ ., iris), silent = TRUE) # not covered
changed <- predict(modifyList(first, list(frame = transform(first$frame, n = n + 1))), iris) # not covered

RNGkind("L'Ecuyer-CMRG"); set.seed(2)
forked <- parallel::mclapply(1:2, function(i) rfsrc(Surv(time, status) ~ ., veteran, ntree = 3)$predicted, mc.cores = 2)
other <- ada(Species ~ ., two, iter = 2) # not covered
workers <- parallel::makeCluster(1)
remote <- parallel::parLapply(workers, 1:2, function(i) {
  nrow(tree::tree(Species ~ ., iris)$frame)
})
parallel::stopCluster(workers)

results <- list(fit$predicted, new$survival, imputed$predicted, lengths, cv$dev, labels, both, forked, runif(1))
dput(list(results, sys.nframe(), basename(grep("^--file", commandArgs(), value = TRUE)), fit$call, ls()), "results.txt", "hexNumeric")
