adaboost_fit <- function(data, arguments) {
  x <- plain_predictors(data$train)
  y <- data$train$y
  controls <- c("maxdepth", "cp", "minsplit", "minbucket", "xval", "maxcompete", "maxsurrogate", "usesurrogate", "surrogatestyle")
  own <- arguments[setdiff(names(arguments), c(controls, "sample_kind"))]
  call <- with_arguments(quote(ada(x, y)), setNames(own, chartr("_", ".", names(own))))
  call$control <- with_arguments(quote(rpart.control()), modifyList(list(minsplit = 20), arguments[names(arguments) %in% controls]))
  list2env(list(call = call, fit = eval(call), x = x))
}

adaboost_read <- function(grown, data, arguments) {
  fit <- grown$fit
  x <- grown$x
  outputs <- list(
    arithmetic = if (wants(data, "arithmetic")) arithmetic(),
    alpha = fit$model$alpha, train_score = unname(fit$model$F[[1]]), weights = unname(fit$model$lw),
    train_error = fit$model$errs[, 1], train_kappa = fit$model$errs[, 2], oob_error = fit$model$oob.str$oobm.err,
    # varplot fails when there is a single predictor.
    varplot = if (ncol(x) > 1 && wants(data, "varplot")) varplot(fit, FALSE, "scores", ncol(x))[names(x)]
  )
  if (wants(data, "nodes", "importance")) {
    tables <- ada_tables(fit, x, original_names(data$train))
    outputs <- c(outputs, tables, list(importance = squared_improvements(fit, tables, original_names(data$train))))
  }
  if (!is.null(data$test)) {
    test <- plain_predictors(data$test)
    predicted <- function(name, ...) if (wants(data, name)) as.vector(predict(fit, test, ...))
    outputs$new_score <- predicted("new_score", type = "F")
    outputs$new_class <- predicted("new_class")
    if (wants(data, "new_probability")) outputs$new_probability <- unname(predict(fit, test, type = "probs"))
    outputs$new_halfway_score <- predicted("new_halfway_score", type = "F", n.iter = ceiling(fit$iter / 2))
  }
  # predict gives the labels in sorted order, whatever the order of the levels.
  levels <- levels(droplevels(data$train$y))
  if (requests(data, "new_label")) outputs$new_label <- levels[match(predict(fit, test), sort(levels))]
  if (requests(data, "train_error_curve")) outputs$train_error_curve <- error_by_iteration(fit, data$train)
  if (requests(data, "new_error_curve")) outputs$new_error_curve <- error_by_iteration(fit, data$test)
  c(outputs, list(next_uniform = if (wants(data, "next_uniform")) runif(1)))
}

squared_improvements <- function(fit, tables, names) {
  used <- tables$node_improve * if (fit$model$lossObj$type == "gentle") tables$node_risk else 1
  vapply(names, function(name) sum(used[tables$nodes$variable == name]^2) / fit$iter, 0)
}

ada_tables <- function(fit, x, names) {
  estimate <- function(tree) {
    switch(fit$model$lossObj$type, discrete = 2 * tree$frame$yval - 3, real = tree$frame$yval2[, 5], gentle = tree$frame$yval)
  }
  c(rpart_tables(fit$model$trees, x, names), list(node_estimate = unlist(lapply(fit$model$trees, estimate), use.names = FALSE)))
}

# ada's own curve is wrong while only one class is predicted.
error_by_iteration <- function(fit, frame) {
  votes <- lapply(fit$model$trees, fit$model$lossObj$predict.type, plain_predictors(frame))
  scores <- Reduce(`+`, Map(`*`, fit$model$alpha, votes), accumulate = TRUE, simplify = FALSE)
  vapply(scores, function(score) 1 - sum(sign(score) == 2 * as.integer(frame$y) - 3) / nrow(frame), 0)
}
