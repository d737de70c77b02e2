# A survival forest and a pruned tree on the Veterans' Administration lung cancer trial, which randomForestSRC ships.
suppressMessages({ library(randomForestSRC); library(survival); library(tree) })
data(veteran, package = "randomForestSRC")

set.seed(1)
train <- sample(nrow(veteran), 100)
forest <- rfsrc(Surv(time, status) ~ ., veteran[train, ], ntree = 100)
test <- veteran[-train, ]
test$risk <- predict(forest, test)$predicted
c_index <- concordance(Surv(time, status) ~ risk, test, reverse = TRUE)

whole <- tree(karno ~ age + diagtime + celltype, veteran)
cv <- cv.tree(whole)
pruned <- prune.tree(whole, best = 3)
