regression_tree <- function(train, test, mindev) {
  library(tree)
  set.seed(1)
  fit <- tree(y ~ ., train, na.action = na.pass, model = TRUE, mindev = mindev)
  list(
    node = as.numeric(rownames(fit$frame)), variable = as.character(fit$frame$var), size = fit$frame$n,
    deviance = fit$frame$dev, estimate = fit$frame$yval, predicted = unname(predict(fit, test)),
    new_dev = prune.tree(fit, newdata = test)$dev, cv_dev = cv.tree(fit, K = 3)$dev
  )
}
