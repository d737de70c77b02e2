regression_tree_fit <- function(data, arguments) {
  grown <- tree_fit(data, arguments)
  # After dividing 0 by 0, tree can mark a node as split and grow no children. Predicting from it need not end.
  number <- as.numeric(rownames(grown$whole$frame))
  if (!all((2 * number[grown$whole$frame$var != "<leaf>"]) %in% number)) stop("tree left a split node without children")
  grown
}

regression_tree_read <- function(grown, data, arguments) {
  outputs <- c(tree_outputs(grown, data, "deviance"), list(node_mean = grown$fit$frame$yval))
  if (!is.null(data$test)) outputs$new_prediction <- unname(predict(grown$fit, plain_predictors(data$test)))
  c(outputs, list(next_uniform = if (wants(data, "next_uniform")) runif(1)))
}
