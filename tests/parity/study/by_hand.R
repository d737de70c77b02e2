# One replicate of each study as an R user would write it, and the tests in the tables.

start_repeat <- function(seed, number) {
  set.seed(seed)
  set.seed(sample(.Machine$integer.max, number, replace = TRUE)[number])
}

survival_fold <- function(data, seed, number, folds, fold, ntree, nodesize) {
  suppressPackageStartupMessages({library(survival); library(randomForestSRC); library(pec)})
  start_repeat(seed, number)
  held_out <- sample(rep_len(seq_len(folds), nrow(data))) == fold
  own_seed <- sample(.Machine$integer.max, folds, replace = TRUE)[fold]
  train <- data[!held_out, ]
  test <- data[held_out, ]
  grow <- function(...) {
    set.seed(own_seed)
    rfsrc(Surv(time, event) ~ ., train, nsplit = 0, ntime = 0, ...)
  }
  c_index <- function(rows, risk) concordance(Surv(time, event) ~ risk, cbind(rows, risk), reverse = TRUE)$concordance
  ibs <- function(fit, rows) as.vector(crps(pec(list(fit), Surv(time, event) ~ 1, rows, reference = FALSE, verbose = FALSE)))
  forest <- grow(ntree = ntree, samptype = "swr", nodesize = 3)
  pruned <- grow(ntree = 1, bootstrap = "none", mtry = ncol(data) - 2, nodesize = nodesize)
  list(
    forest_training_c = c_index(train, forest$predicted.oob), forest_test_c = c_index(test, predict(forest, test)$predicted),
    forest_test_ibs = ibs(forest, test), pruned_training_c = c_index(train, pruned$predicted),
    pruned_training_ibs = ibs(pruned, train), pruned_test_ibs = ibs(pruned, test)
  )
}

boosting_split <- function(data, seed, number, iter) {
  suppressPackageStartupMessages(library(ada))
  start_repeat(seed, number)
  derives <- seq_len(nrow(data)) %in% sample(nrow(data), round(nrow(data) * 2 / 3))
  control <- rpart.control(maxdepth = 3, cp = -1, minsplit = 0, xval = 0)
  fit <- ada(y ~ ., data[derives, ], iter = iter, nu = 1, bag.frac = 1, control = control)
  as.vector(t(table(predict(fit, data[!derives, ]), data$y[!derives])))
}

anova_table <- function(cells) unname(as.matrix(summary(aov(value ~ method * part, cells))[[1]]))

baseline_tests <- function(data) {
  one <- function(x) {
    is_counted <- is.factor(x) || all(x %in% 0:1)
    test <- if (is_counted) suppressWarnings(chisq.test(factor(x), data$y, correct = FALSE)) else kruskal.test(x, data$y)
    c(test$statistic, test$p.value)
  }
  unname(t(vapply(data[names(data) != "y"], one, c(0, 0))))
}
