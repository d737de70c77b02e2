own_arguments <- function(arguments) arguments[names(arguments) != "wanted"]

forest_predictions <- function(data, arguments, suffix = ".oob") {
  train <- with_plain_names(data$train)
  call <- forest_call(own_arguments(arguments))
  call$membership <- NULL
  fit <- eval(call)
  new <- predict(fit, with_plain_names(data$test)[predictor_names(train)])
  outputs <- list(call = call, new_risk = as.vector(new$predicted))
  if ("nodes" %in% arguments$wanted) {
    outputs$nodes <- node_table(fit, setNames(predictor_names(data$train), fit$xvar.names))
    outputs$leaf_mortality <- leaf_estimates(fit, outputs$nodes, with_curves = FALSE)$leaf_mortality
  }
  c(outputs, list(
    times = fit$time.interest, leaves = if (suffix == "") fit$leaf.count,
    risk = as.vector(fit[[paste0("predicted", suffix)]]), survival = matrix(fit[[paste0("survival", suffix)]], fit$n),
    new_survival = matrix(new$survival, new$n)
  ))
}

survival_tree_predictions <- function(data, arguments) forest_predictions(data, saturated_tree(data$train, arguments), "")

node_size_predictions <- function(data, arguments) {
  train <- with_plain_names(data$train)
  test <- with_plain_names(data$test)[predictor_names(train)]
  call <- forest_call(saturated_tree(train, arguments[names(arguments) != "nodesizes"]))
  call$membership <- NULL
  call$nodesize <- quote(size)
  start <- .Random.seed
  risks <- lapply(arguments$nodesizes, function(size) {
    assign(".Random.seed", start, globalenv())
    as.vector(predict(eval(call), test)$predicted)
  })
  list(call = call, risk_by_size = do.call(rbind, risks))
}

adaboost_predictions <- function(data, arguments) {
  x <- plain_predictors(data$train)
  y <- data$train$y
  call <- ada_call(own_arguments(arguments))
  fit <- eval(call)
  outputs <- list(call = call, new_class = ada_classes(fit, data$test))
  if (!"history" %in% arguments$wanted) return(outputs)
  names <- original_names(data$train)
  nodes <- do.call(rbind, lapply(seq_len(fit$iter), function(tree) rpart_tables(fit, tree, x, names)$nodes))
  c(outputs, list(
    error = error_by_iteration(fit, data$train), new_error = error_by_iteration(fit, data$test),
    importance = squared_improvements(fit, nodes, names)
  ))
}

# predict gives the labels in sorted order, whatever the order of the levels.
ada_classes <- function(fit, frame) levels(frame$y)[match(predict(fit, plain_predictors(frame)), sort(levels(frame$y)))]

# ada's own curve is wrong while only one class is predicted.
error_by_iteration <- function(fit, frame) {
  votes <- lapply(fit$model$trees, fit$model$lossObj$predict.type, plain_predictors(frame))
  scores <- Reduce(`+`, Map(`*`, fit$model$alpha, votes), accumulate = TRUE, simplify = FALSE)
  vapply(scores, function(score) 1 - sum(sign(score) == 2 * as.integer(frame$y) - 3) / nrow(frame), 0)
}

tree_predictions <- function(data, arguments) {
  grown <- grow_tree(data$train, own_arguments(arguments))
  pruned <- if (nrow(grown$fit$frame) > 1) prune_by_cross_validation(grown, "misclass", arguments$folds) else grown
  tables <- if ("nodes" %in% arguments$wanted) tree_tables(pruned$fit, original_names(data$train))
  c(tables[c("nodes", "node_probability")], list(
    call = pruned$call, leaves = sum(pruned$fit$frame$var == "<leaf>"),
    new_class = as.character(predict(pruned$fit, plain_predictors(data$test), type = "class"))
  ))
}
