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
    tables <- rpart_tables(fit, x, original_names(data$train))
    splits <- tables$splits
    nodes <- tables$nodes
    outputs <- c(outputs, list(
      nodes = nodes[setdiff(names(nodes), c("risk", "estimate", "improve"))],
      node_risk = nodes$risk, node_estimate = nodes$estimate, node_improve = nodes$improve,
      splits = splits[names(splits) != "improve"], split_improve = splits$improve,
      importance = squared_improvements(fit, nodes, original_names(data$train))
    ))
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

squared_improvements <- function(fit, nodes, names) {
  used <- nodes$improve * if (fit$model$lossObj$type == "gentle") nodes$risk else 1
  vapply(names, function(name) sum(used[nodes$variable == name]^2) / fit$iter, 0)
}

rpart_tables <- function(fit, x, names) {
  trees <- fit$model$trees
  stacked <- function(column) unlist(lapply(trees, function(tree) .subset2(tree$frame, column)), use.names = FALSE)
  n_nodes <- vapply(trees, function(tree) length(.subset2(tree$frame, "n")), 0)
  index <- rep(seq_along(trees), n_nodes)
  is_split <- stacked("var") != "<leaf>"
  counts <- is_split + stacked("ncompete") + stacked("nsurrogate")
  node <- rep(seq_along(counts), counts)
  place <- sequence(counts) - 1
  none <- matrix(0, 0, 5, dimnames = list(NULL, c("count", "ncat", "improve", "index", "adj")))
  stored <- do.call(rbind, c(list(none), lapply(trees, `[[`, "splits")))
  variable <- as.character(rownames(stored))
  by_levels <- unname(vapply(x, function(column) is.factor(column) && !is.ordered(column), NA)[variable] | stored[, "ncat"] > 1)
  levels_sent <- function(side) replace(character(length(node)), by_levels, vapply(which(by_levels), function(i) {
    joined_levels(levels(x[[variable[i]]])[trees[[index[node[i]]]]$csplit[stored[i, "index"], seq_len(stored[i, "ncat"])] == side])
  }, ""))
  rules <- data.frame(
    variable = unname(names[variable]), left = c("<", ">=", "in")[1 + (stored[, "ncat"] > 0) + by_levels],
    cut = replace(unname(stored[, "index"]), by_levels, NA), levels = levels_sent(1), right_levels = levels_sent(3),
    improve = unname(stored[, "improve"])
  )
  own <- lapply(rules, function(column) {
    replace(column[ifelse(is_split, cumsum(counts) - counts + 1, NA_integer_)], !is_split, if (is.character(column)) "" else NA)
  })
  estimate <- switch(
    fit$model$lossObj$type,
    discrete = 2 * stacked("yval") - 3, real = unlist(lapply(trees, function(tree) unname(tree$frame$yval2[, 5]))), gentle = stacked("yval")
  )
  role <- c("split", "competitor", "surrogate")[1 + (place > 0) + (place > stacked("ncompete")[node])]
  list(
    nodes = data.frame(tree = index, own, size = stacked("n"), risk = stacked("dev"), estimate = estimate),
    splits = data.frame(tree = index[node], node = sequence(n_nodes)[node], role = role, rules)
  )
}

# ada's own curve is wrong while only one class is predicted.
error_by_iteration <- function(fit, frame) {
  votes <- lapply(fit$model$trees, fit$model$lossObj$predict.type, plain_predictors(frame))
  scores <- Reduce(`+`, Map(`*`, fit$model$alpha, votes), accumulate = TRUE, simplify = FALSE)
  vapply(scores, function(score) 1 - sum(sign(score) == 2 * as.integer(frame$y) - 3) / nrow(frame), 0)
}
