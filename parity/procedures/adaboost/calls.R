ada_key <- function(fit) key_of(fit$model$alpha, fit$model$F[[1]], fit$model$lw, vapply(fit$model$trees, function(tree) length(tree$splits), 0))

recorders[["ada::ada.default"]] <- list(force = c("x", "y"), record = function(call) {
  fit <- call$result
  frame <- call$frame
  usual <- list(model.coef = TRUE, bag.shift = FALSE, max.iter = 20, delta = 1e-10)
  unusual <- c(names(usual)[!mapply(function(a, b) isTRUE(all.equal(a, b)), usual, mget(names(usual), frame))], setdiff(names(dots_of(call)), "control"))
  if (length(unusual)) not_covered(sprintf("pyimpl does not take its argument %s", unusual[1]))
  X <- plain_frame(as.data.frame(call$given$x))
  if (anyNA(X) && !identical(frame$na.action, rpart::na.rpart)) not_covered("pyimpl does not take its argument na.action")
  control <- fit$model$trees[[1]]$control
  defaults <- rpart::rpart.control(minsplit = control$minsplit)
  defaults$minsplit <- 20
  control <- control[intersect(names(defaults), names(control))]
  # rpart knows the columns by the names that data.frame makes of them.
  known_as <- attr(fit$model$trees[[1]]$terms, "term.labels")
  tables <- ada_tables(fit, setNames(X, known_as), setNames(names(X), known_as))
  outputs <- list(
    nodes = tables$nodes, node_estimate = tables$node_estimate, node_improve = tables$node_improve,
    alpha = fit$model$alpha, train_score = unname(fit$model$F[[1]]), weights = unname(fit$model$lw),
    train_error = fit$model$errs[, 1], train_kappa = fit$model$errs[, 2], oob_error = fit$model$oob.str$oobm.err
  )
  list(
    inputs = list(X = X, y = plain_frame(list(y = as.factor(call$given$y)))), outputs = outputs, made = ada_key(fit),
    arguments = c(mget(intersect(c("iter", "nu", "bag.frac", "type", "loss"), ls(call$given)), frame), control[unlist(control) != unlist(defaults[names(control)])]),
    not_judged = c("the competing and surrogate splits of its trees", if (!is.null(call$given$test.y)) "the errors on test.x")
  )
})

recorders[["ada::predict.ada"]] <- list(force = c("object", "newdata"), record = function(call) {
  fit <- call$given$object
  found <- call$result
  newdata <- as.data.frame(call$given$newdata)
  if (!all(fit$names %in% names(newdata))) not_covered("its new rows lack a column by the name that it has in the fit")
  record <- list(model = ada_key(fit), inputs = list(X_new = plain_frame(newdata[fit$names], text_as_factor = TRUE)))
  type <- call$frame$type
  if (call$frame$iter < fit$iter) {
    others <- if (type != "F") "the labels or probabilities that follow from the score"
    return(c(record, list(arguments = list(n_iter = call$frame$iter), outputs = list(new_score = unname(call$frame$tmp)), not_judged = others)))
  }
  c(record, list(outputs = switch(
    type,
    vector = list(new_class = plain_column(found)), prob = list(new_probability = unname(found)), F = list(new_score = unname(found)),
    both = list(new_class = plain_column(found$class), new_probability = unname(found$probs))
  )))
})

recorders[["ada::varplot"]] <- list(record = function(call) {
  fit <- call$given$x
  list(model = ada_key(fit), outputs = list(varplot = unname(ada::varplot(fit, FALSE, "scores", length(fit$names))[fit$names])))
})
