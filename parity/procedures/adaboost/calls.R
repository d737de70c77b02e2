sys.source(file.path(dirname(settings$shared[1]), "rpart", "tables.R"), environment())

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

recorders[["ada::addtest"]] <- list(record = function(call) {
  fit <- call$given$x
  frame <- call$frame
  if (!all(fit$names %in% names(frame$test.x))) not_covered("its new rows lack a column by the name that it has in the fit")
  if (!identical(frame$lev, rownames(fit$confusion))) not_covered("R numbers the test classes otherwise than those of the fit")
  # R forces its table of signs and classes into two rows and two columns, whatever shape it has.
  scores <- Reduce(`+`, asplit(frame$tmp, 2), accumulate = TRUE, simplify = FALSE)
  judged <- which(vapply(scores, function(score) setequal(sign(score), c(-1, 1)), NA) & setequal(frame$y, c(-1, 1)))
  if (!length(judged)) not_covered("R's test errors mean nothing unless both classes occur and both are predicted")
  list(
    model = ada_key(fit), inputs = list(X_new = plain_frame(frame$test.x[fit$names], text_as_factor = TRUE), y_new = plain_frame(list(y = as.factor(call$given$test.y)))),
    outputs = list(iterations = judged, new_error = frame$test.errs[judged], new_kappa = frame$test.kaps[judged]),
    not_judged = c("the scores of the test rows", if (length(judged) < fit$iter) "the iterations at which one class is predicted or a score is 0, where R's errors are wrong")
  )
})

recorders[["ada::varplot"]] <- list(record = function(call) {
  fit <- call$given$x
  list(model = ada_key(fit), outputs = list(varplot = unname(ada::varplot(fit, FALSE, "scores", length(fit$names))[fit$names])))
})
