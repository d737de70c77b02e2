tree_fit <- function(data, arguments) {
  train <- cbind(y = data$train$y, plain_predictors(data$train))
  # nobs only sets how many nodes R makes room for. With too few it writes past the end, and may crash later.
  room <- list(nobs = nrow(train) * max(10, arguments$minsize, 2 * arguments$mincut))
  control <- with_arguments(quote(tree.control()), c(room, arguments[names(arguments) %in% c("mincut", "minsize", "mindev")]))
  call <- bquote(tree(y ~ ., train, control = .(control), model = TRUE))
  if (identical(arguments$na_action, "pass")) call$na.action <- quote(na.pass)
  call$split <- arguments[["split"]]
  fit <- eval(call)
  grown <- list2env(list(call = call, fit = fit, whole = fit, folds = arguments$folds, cross_validate = tree_cross_validate, prune = tree_prune))
  # cv.tree stops at a lone root, which matters only if its losses are asked for.
  if (!is.null(arguments$prune) && (nrow(fit$frame) > 1 || wants(data, "cv_dev"))) {
    tree_cross_validate(grown, arguments$prune)
    tree_prune(grown, arguments$prune)
  }
  grown
}

pruner <- function(method) if (method == "misclass") quote(prune.misclass) else quote(prune.tree)

tree_cross_validate <- function(grown, method) {
  fit <- grown$whole
  call <- with_arguments(bquote(cv.tree(fit, FUN = .(pruner(method)))), list(K = grown$folds))
  grown$cv <- eval(call)
  grown$call <- c(grown$call, call)
  list(sizes = grown$cv$size, losses = grown$cv$dev)
}

tree_prune <- function(grown, method, best = NULL) {
  fit <- grown$whole
  if (is.null(best)) best <- min(grown$cv$size[grown$cv$dev == min(grown$cv$dev)])
  call <- bquote(.(pruner(method))(fit, best = .(best)))
  grown$fit <- structure(eval(call), class = "tree") # a tree pruned to its root has lost the class that predict needs
  grown$call <- c(grown$call, call)
  NULL
}

# What any tree gives, whatever its outcome. `methods` are the losses by which it can be pruned.
tree_outputs <- function(grown, data, methods) {
  frame <- grown$fit$frame
  is_leaf <- frame$var == "<leaf>"
  outputs <- list(arithmetic = if (wants(data, "arithmetic")) arithmetic(), cv_dev = grown$cv$dev)
  for (method in methods) if (nrow(grown$whole$frame) > 1 && wants(data, paste0(method, c(".size", ".dev", ".k")))) {
    sequence <- prune.tree(grown$whole, method = method)[1:3]
    outputs[paste0(method, ".", names(sequence))] <- sequence
  }
  if (wants(data, "nodes")) outputs <- c(outputs, tree_tables(grown$fit, original_names(data$train)))
  if (requests(data, "leaves", "deviance", "df")) {
    outputs <- c(outputs, leaves = sum(is_leaf), deviance = sum(frame$dev[is_leaf]), df = frame$n[1] - sum(is_leaf))
  }
  outputs
}

classification_tree_fit <- tree_fit

classification_tree_read <- function(grown, data, arguments) {
  frame <- grown$fit$frame
  outputs <- tree_outputs(grown, data, c("misclass", "deviance"))
  outputs <- c(outputs, list(node_label = as.character(frame$yval), node_probability = unname(frame$yprob)))
  if (requests(data, "misclassified")) {
    outputs$misclassified <- frame$n[1] - sum(round(frame$n * apply(frame$yprob, 1, max))[frame$var == "<leaf>"])
  }
  if (!is.null(data$test)) {
    test <- plain_predictors(data$test)
    if (wants(data, "new_probability")) outputs$new_probability <- unname(predict(grown$fit, test))
    if (wants(data, "new_class", "new_label")) outputs$new_class <- as.character(predict(grown$fit, test, type = "class"))
    if (requests(data, "new_label")) outputs$new_label <- outputs$new_class
  }
  c(outputs, list(next_uniform = if (wants(data, "next_uniform")) runif(1)))
}

tree_tables <- function(fit, names) {
  frame <- fit$frame
  variable <- as.character(frame$var)
  labels <- frame$splits
  by_levels <- which(startsWith(labels[, 1], ":"))
  levels_sent <- function(side) replace(character(length(variable)), by_levels, vapply(by_levels, function(i) {
    joined_levels(attr(fit, "xlevels")[[variable[i]]][match(strsplit(labels[i, side], "")[[1]][-1], c(letters, 0:5))])
  }, ""))
  nodes <- table_of(
    tree = 1L, variable = unname(c(names, "<leaf>" = "")[variable]),
    left = c("", "<", "in")[1 + startsWith(labels[, 1], "<") + 2 * startsWith(labels[, 1], ":")],
    cut = as.numeric(ifelse(startsWith(labels[, 1], "<"), substring(labels[, 1], 2), NA)),
    levels = levels_sent(1), right_levels = levels_sent(2), size = frame$n
  )
  number <- as.numeric(rownames(frame))
  list(
    nodes = nodes, node_improve = frame$dev - (frame$dev[match(2 * number, number)] + frame$dev[match(2 * number + 1, number)]),
    node_deviance = frame$dev
  )
}
