time_family <- function(data, ntree) {
  set.seed(1)
  run <- timed(if (is.null(data$y)) rfsrc(Surv(time, event) ~ ., data, ntree = ntree) else rfsrc(y ~ ., data, ntree = ntree))
  run$value <- unname(run$value$predicted.oob)
  run
}

# With rfsrc's sample, its mtry and its least size of a node that is split. ranger tries every cut.
time_ranger_family <- function(data, ntree, mtry, nodesize) {
  timed(ranger::ranger(
    y ~ ., data, num.trees = ntree, mtry = mtry, min.node.size = 2 * nodesize - 1, replace = FALSE,
    probability = is.factor(data$y), num.threads = 1, verbose = FALSE, seed = 1
  )$prediction.error)
}
