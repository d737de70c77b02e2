sys.source(file.path(dirname(settings$shared[1]), "rpart", "tables.R"), environment())

tree_key <- function(fit) {
  key_of(fit$frame$n, fit$frame$dev, fit$frame$yval, fit$frame$var, utf8ToInt(paste(c(" ", fit$frame$splits), collapse = "")), fit$where)
}

# A model frame also holds the variables that the formula took away, as in `y ~ . - Sales`.
predictors_in <- function(frame, fit) {
  names <- without_backticks(attr(fit$terms, "term.labels"))
  if (!length(names)) not_covered("it has no predictor")
  plain_frame(frame[names])
}

node_outputs <- function(fit) {
  names <- setNames(without_backticks(attr(fit$terms, "term.labels")), levels(fit$frame$var)[-1])
  values <- if (is.null(fit$frame$yprob)) list(node_mean = fit$frame$yval) else list(node_label = as.character(fit$frame$yval), node_probability = unname(fit$frame$yprob))
  c(tree_tables(fit, names), values)
}

sequence_outputs <- function(found) setNames(unclass(found)[c("size", "dev", "k")], paste0(found$method, c(".size", ".dev", ".k")))

# model.frame and partition.tree get a tree's data by calling `tree` again, with method = "model.frame".
recorders[["tree::tree"]] <- list(only_fetches = is.data.frame, record = function(call) {
  fit <- call$result
  frame <- call$frame
  m <- frame$m
  if (!is.null(model.weights(m)) && any(model.weights(m) != 1)) not_covered("tree's case weights corrupt its splits")
  if (!is.null(attr(fit$terms, "offset"))) not_covered("pyimpl takes no offset")
  if (anyNA(m[[1]])) not_covered("R miscounts a row without an outcome under na.pass")
  X <- predictors_in(m, fit)
  # tree looks one column of the model frame too early to see whether a factor is ordered.
  if (any(vapply(m, is.ordered, NA)) && !identical(names(m)[-1], names(X))) not_covered("its formula drops a column beside an ordered factor")
  if (!is.factor(m[[1]]) && frame$split == "gini") not_covered("R computes no Gini index for a numeric outcome")
  control <- frame$control[c("mincut", "minsize", "mindev")]
  arguments <- c(control[unlist(control) != c(5, 10, 0.01)], if (frame$split == "gini") list(split = "gini"), if (anyNA(lapply(X, unclass), TRUE)) list(na_action = "pass"))
  list(inputs = list(X = X, y = plain_frame(list(y = m[[1]]))), arguments = arguments, outputs = node_outputs(fit), made = tree_key(fit))
})

recorders[["tree::predict.tree"]] <- list(force = c("object", "newdata"), record = function(call) {
  fit <- call$given$object
  found <- call$result
  if (call$frame$type == "tree") not_covered("pyimpl does not predict a tree")
  if (call$frame$split) not_covered("pyimpl does not send a row down both sides")
  output <- switch(call$frame$type, where = "new_node", class = "new_class", if (is.matrix(found)) "new_probability" else "new_prediction")
  list(
    model = tree_key(fit), inputs = list(X_new = if (!is.null(call$given$newdata)) predictors_in(call$frame$newdata, fit)),
    outputs = setNames(list(if (is.matrix(found)) unname(found) else plain_column(found)), output)
  )
})

recorders[["tree::cv.tree"]] <- list(force = "object", record = function(call) {
  fit <- call$given$object
  refuse_given(call, "rand")
  if (!call$frame$FUN %in% c("prune.tree", "prune.misclass") || !all(names(call$frame$extras) == "method")) not_covered("pyimpl cross-validates only plain pruning")
  # cv.tree evaluates the fit's call again, and finds the data as they are now.
  if (!is.null(fit$y) && !identical(as.vector(call$frame$m[[1]]), as.vector(fit$y))) not_covered("R found other rows than the tree was grown on")
  list(model = tree_key(fit), arguments = list(folds = call$frame$K, method = call$result$method), outputs = sequence_outputs(call$result))
})

recorders[["tree::prune.tree"]] <- list(record = function(call) {
  fit <- call$given$tree
  found <- call$result
  refuse_given(call, "nwts", "loss", "eps")
  arguments <- c(mget(intersect(c("best", "k"), ls(call$given)), call$given), method = call$frame$method)
  record <- list(model = tree_key(fit), arguments = arguments)
  if (!inherits(found, "tree.sequence")) {
    refuse_given(call, "newdata")
    return(c(record, list(outputs = node_outputs(found), made = tree_key(found))))
  }
  refuse_given(call, "k")
  new <- call$frame$nd
  c(record, list(inputs = if (!is.null(new)) list(X_new = predictors_in(new, fit), y_new = plain_frame(list(y = new[[1]]))), outputs = sequence_outputs(found)))
})

recorders[["tree::misclass.tree"]] <- list(record = function(call) {
  output <- if (isTRUE(call$given$detail)) "node_misclassified" else "misclassified"
  list(model = tree_key(call$given$tree), outputs = setNames(list(unname(call$result)), output))
})

recorders[["tree::snip.tree"]] <- list(record = function(call) {
  fit <- call$given$tree
  list(model = tree_key(fit), arguments = list(nodes = nodes_made_leaves(fit, call$result)), outputs = node_outputs(call$result), made = tree_key(call$result))
})
