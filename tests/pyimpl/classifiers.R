test_errors <- function(train, test) {
  library(ada)
  set.seed(1)
  x <- function(frame) frame[names(frame) != "y"]
  unname(ada(x(train), train$y, x(test), test$y, iter = 15)$model$errs[, 3:4])
}

by_formula <- function(data) {
  library(ada)
  set.seed(1)
  fit <- ada(y ~ ., data, iter = 8)
  list(alpha = fit$model$alpha, score = unname(fit$model$F[[1]]))
}

pruning <- function(train, test, method) {
  library(tree)
  fit <- tree(y ~ ., train, model = TRUE, mindev = 0.003)
  sequence <- prune.tree(fit, method = method, newdata = test)
  leaves <- function(...) as.numeric(rownames(subset(prune.tree(fit, method = method, ...)$frame, var == "<leaf>")))
  list(dev = sequence$dev, best = lapply(2:9, function(best) leaves(best = best)), k = leaves(k = 2.5))
}

sums <- function(vectors) vapply(vectors, sum, 0)

read_numbers <- function(text) as.numeric(text)

as_text <- function(numbers) as.character(numbers)
