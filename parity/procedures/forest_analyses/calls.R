# A later call is given only the result, so what led to each is kept by the result's key.
earlier <- new.env()

refuse_true <- function(call, ...) {
  for (name in intersect(c(...), ls(call$given))) if (isTRUE(call$given[[name]])) not_covered(sprintf("pyimpl does not take its argument %s", name))
}

given_of <- function(call, ...) mget(intersect(c(...), ls(call$given)), call$given)

record_as <- function(names, recorder) for (name in names) recorders[[paste0("randomForestSRC::", name)]] <- recorder

# These functions draw before their first forest does, so their state is the one on entry.
from_entry <- function(call) call$state <- call$entry_state

# R takes a factor's levels by their codes.
as_labels <- function(column, values) {
  if (!is.factor(column)) return(as.double(values))
  if (!all(as.double(values) %in% seq_len(nlevels(column)))) not_covered("it sets a factor to a code that is no level's")
  levels(column)[as.double(values)]
}

partial_key <- function(found) key_of(partial_by_row(found), as.double(found$partial.values), found$partial.time)

record_as(c("partial", "partial.rfsrc"), list(force = "object", record = function(call) {
  found <- call$result
  given <- call$given
  forest <- call$frame$object
  family_of(found)
  refuse_given(call, "get.tree")
  if (!call$frame$oob) not_covered("with oob=FALSE R divides by counts that it never works out, so its figures mean nothing")
  type <- if (startsWith(found$family, "surv")) sub("rel.freq", "mort", given$partial.type)
  is_curve <- isTRUE(type %in% c("surv", "chf", "cif"))
  fixed <- Map(function(name, value) as_labels(forest$xvar[[name]], value), given$partial.xvar2, given$partial.values2)
  record <- list(model = forest_key(forest), arguments = list(
    xvar = given$partial.xvar, values = as.list(as_labels(forest$xvar[[given$partial.xvar]], found$partial.values)),
    type = if (length(type)) type, times = if (is_curve) as.list(found$partial.time), fixed = if (length(fixed)) fixed
  ))
  earlier[[partial_key(found)]] <- c(record, seed = call$seed)
  record$arguments$seed <- given$seed
  c(record, with_rows(found))
}))

# `pick` takes rows x values x times x causes or classes.
with_rows <- function(found, pick = identity) {
  by_row <- pick(partial_by_row(found))
  shown <- curve_rows(nrow(by_row))
  list(
    outputs = list(curve_rows = shown, by_row = by_row[shown, , , , drop = FALSE]),
    not_judged = if (length(shown) < nrow(by_row)) "all but 200 of the rows"
  )
}

record_as("get.partial.plot.data", list(record = function(call) {
  found <- call$given$o
  family_of(found)
  if (is.null(source <- earlier[[partial_key(found)]])) not_covered("its argument is not the result of a call of partial that pyimpl could repeat")
  column <- if (found$family %in% c("class", "surv-CR")) call$frame$target else 1
  arguments <- c(source$arguments, seed = source$seed, column = column - 1)
  if (found$family == "class") arguments$target <- colnames(found$classOutput[[1]])[1 + column]
  # Sometimes R has sorted the causes by now, and then its column is the right one.
  if (found$family == "surv-CR" && is.unsorted(found$event.info$event.type)) arguments$target <- call$given$target
  if (isTRUE(call$given$granule)) {
    rows <- with_rows(found, function(by_row) array(call$result$yhat, c(dim(by_row)[1:3], 1)))
    return(c(list(model = source$model, arguments = arguments), rows))
  }
  list(model = source$model, arguments = arguments, outputs = list(partial = matrix(call$result$yhat, length(found$partial.values))))
}))

record_as(c("plot.variable", "plot.variable.rfsrc"), list(force = "x", record = function(call) {
  fit <- call$given$x
  frame <- call$frame
  family_of(fit)
  if (inherits(fit, "plot.variable")) not_covered("it only draws again what an earlier call worked out")
  type <- frame$pred.type
  if (type == "bayes") not_covered("pyimpl plots probabilities, and not classes")
  if (!frame$oob) not_covered("pyimpl's plots are out of bag")
  arguments <- list(type = type, time = if (type %in% c("surv", "chf", "cif")) frame$time)
  record <- list(model = forest_key(fit), not_judged = "the drawing")
  if (!frame$partial) {
    arguments$column <- if (fit$family %in% c("class", "surv-CR")) frame$target - 1 else 0
    return(c(record, list(arguments = arguments, outputs = list(curve_rows = frame$subset, marginal = as.vector(call$result$yhat)))))
  }
  if (frame$sorted && !is.null(fit$importance) && has_odd_weights(fit)) not_covered(paste("it sorts by importance, and", ODD_WEIGHTS))
  arguments$target <- switch(fit$family, class = levels(fit$yvar)[frame$target], "surv-CR" = sort(setdiff(fit$yvar[[2]], c(0, NA)))[frame$target])
  if ("xvar.names" %in% ls(call$given)) arguments$xvar_names <- as.list(intersect(call$given$xvar.names, fit$xvar.names))
  if ("subset" %in% ls(call$given)) record$inputs <- list(subset = seq_len(fit$n) %in% frame$subset)
  arguments <- c(arguments, lapply(given_of(call, "npts", "nvar"), function(n) max(round(n), 1)), given_of(call, "granule", "sorted"))
  record$not_judged <- c("the drawing", "all but the least, middle and greatest value in each box")
  c(record, list(arguments = arguments, outputs = plotted(call$result, fit$xvar.names)))
}))

TUNING <- c(
  "mtry.start", "nodesize.try", "ntree.try", "nsplit", "step.factor", "improve", "strikeout", "max.iter", "final.window",
  "reps.initial", "reps.final", "do.best"
)

record_as(c("tune", "tune.rfsrc", "tune.nodesize", "tune.nodesize.rfsrc"), list(force = c("formula", "data"), restores_stream = TRUE, record = function(call) {
  from_entry(call)
  frame <- call$frame
  dots <- dots_of(call)
  taken <- c("mtry", "nodedepth", "splitrule", "samptype", "ntime", "use.uno", "cause", "xvar.wt", "perf.type", "importance", "block.size")
  unknown <- setdiff(names(dots), c(taken, "ntree", "nodesize", "forest", "save.memory", "na.action"))
  # Any other name is dropped in silence, as are those of earlier releases, such as nodesizeTry.
  is_used <- unknown %in% randomForestSRC:::get.rfnames() | !is.na(charmatch(unknown, names(formals(randomForestSRC::rfsrc.fast))))
  if (any(is_used)) not_covered(sprintf("pyimpl does not take its argument %s", unknown[is_used][1]))
  # The function does not keep the forest that told it the family.
  like <- list(family = randomForestSRC:::parseFormula(frame$formula, frame$data)$family, yvar.names = frame$yvar.names, yvar = frame$data)
  if (startsWith(like$family, "surv")) like$family <- if (length(setdiff(like$yvar[[2]], 0)) > 1) "surv-CR" else "surv"
  family <- family_of(like)
  if (has_odd_weights(like)) not_covered(ODD_WEIGHTS)
  if (length(call$given$sampsize) > 1) not_covered("pyimpl takes one number as its sampsize")
  own <- c(given_of(call, TUNING), method = frame$method, sampsize = if (!is.null(call$given$sampsize)) frame$ssize, dots[names(dots) == "ntime"])
  forest <- c(dots[intersect(names(dots), setdiff(taken, "ntime"))], seed = call$given$seed)
  if (identical(forest$perf.type, "default")) forest$perf.type <- NULL
  list(
    inputs = list(X = plain_frame(frame$data[setdiff(names(frame$data), frame$yvar.names)]), y = forest_outcome(frame$data, like)),
    arguments = c(own, list(family = family, forest = if (length(forest)) setNames(forest, chartr(".", "_", names(forest))))),
    notes = sprintf("R ignores the argument %s.", unknown),
    outputs = tuned(call$result), not_judged = if (!is.null(call$result$rf)) "all of the best forest but its error and numbers of leaves"
  )
}))

subsample_key <- function(found) paste("subsample", key_of(unlist(found$vmp), unlist(found$vmpS), found$subratio))

record_as(c("subsample", "subsample.rfsrc"), list(force = "obj", record = function(call) {
  from_entry(call)
  fit <- call$given$obj
  family_of(fit)
  if (has_odd_weights(fit)) not_covered(ODD_WEIGHTS)
  refuse_true(call, "bootstrap", "joint", "performance", "performance.only")
  size <- fit$forest$sampsize
  is_share <- deparse1(body(size)[[length(body(size))]]) %in% c("x", "x * 0.632") || exists("fraction", environment(size), inherits = FALSE)
  if (!is_share) not_covered("pyimpl does not take a function as the forest's sampsize")
  arguments <- given_of(call, "B", "subratio", "stratify")
  if (is.null(fit$importance)) arguments <- c(arguments, given_of(call, "block.size", "importance"))
  list(model = forest_key(fit), made = subsample_key(call$result), arguments = arguments, outputs = subsampled(call$result))
}))

# Printing or plotting a subsample calls this too.
record_as("extract.subsample", list(record = function(call) {
  found <- call$given$obj
  frame <- call$frame
  if (!frame$subsample) not_covered("pyimpl has no double bootstrap")
  family_of(found$rf)
  figures <- c(mget(c("se.Z", "se.jk.Z", "var.sel", "var.sel.Z", "var.jk.sel.Z"), frame), list(vmp = frame$theta.hat, vmpS = frame$theta.star))
  list(
    model = subsample_key(found), arguments = c(given_of(call, "alpha", "standardize"), column = frame$target),
    outputs = intervals_of(figures, found$subratio),
    not_judged = c("any p-value that rounding alone decides", if (frame$raw) "the quartiles of the intervals")
  )
}))

# Printing a classification forest calls most of these, so the figures that it shows are checked.
scored <- function(y, prob) {
  y <- if (is.factor(y)) y else factor(y)
  if (length(dim(prob)) != 2 || ncol(prob) != nlevels(y)) not_covered("it does not have a column of probabilities for each class")
  list(y = plain_frame(list(y = y)), probabilities = matrix(as.double(as.matrix(prob)), nrow(prob)))
}

require_level_order <- function(y, prob) {
  if (!is.null(colnames(prob)) && !identical(colnames(prob), levels(as.factor(y)))) not_covered("its columns are not the outcome's levels, in their order")
}

record_as("get.auc", list(record = function(call) {
  list(inputs = scored(call$given$y, call$given$prob), outputs = list(auc = as.double(call$result)))
}))

record_as("get.logloss", list(record = function(call) {
  require_level_order(call$given$y, call$given$prob)
  if (!call$frame$robust && !all(table(call$given$y) > 0)) not_covered("R adds a loss of 0 for a class that no row has")
  list(inputs = scored(call$given$y, call$given$prob), arguments = list(robust = call$frame$robust), outputs = list(log_loss = call$result))
}))

record_as("get.brier.error", list(record = function(call) {
  require_level_order(call$given$y, call$given$prob)
  name <- paste0(if (call$frame$normalized) "normalized_", "brier", if (call$frame$vector) "_by_class")
  list(inputs = scored(call$given$y, call$given$prob), outputs = setNames(list(call$result), name))
}))

with_labels <- function(y, predicted) {
  y <- if (is.factor(y)) y else factor(y)
  if (!all(na.omit(predicted) %in% levels(y))) not_covered("it predicts a label that is not one of the outcome's")
  list(y = plain_frame(list(y = y)), predicted = plain_frame(list(y = factor(as.character(predicted), levels(y)))))
}

record_as("get.confusion", list(force = c("y", "class.or.prob"), record = function(call) {
  y <- call$given$y
  predicted <- call$given$class.or.prob
  if (!is.factor(predicted)) require_level_order(y, predicted)
  if (is.factor(predicted) && !identical(levels(predicted), levels(as.factor(y)))) not_covered("its two factors have different levels")
  if (!is.factor(predicted) && anyNA(y)) not_covered("pyimpl draws no class for a row that lacks its own")
  list(
    inputs = if (is.factor(predicted)) with_labels(y, predicted) else scored(y, predicted),
    outputs = list(confusion = unname(call$result[, -ncol(call$result), drop = FALSE]), class_errors = as.vector(call$frame$class.error))
  )
}))

record_as("get.misclass.error", list(record = function(call) {
  list(inputs = with_labels(call$given$y, call$given$yhat), outputs = list(errors_of_present = call$result))
}))

record_as("get.imbalanced.performance.workhorse", list(
  only_inner = TRUE,
  on_inner_exit = function(outer, frame, result) if (!is.null(result)) outer$scored <- mget(c("yvar", "prob.matx", "minority", "robust"), frame)
))

record_as("get.imbalanced.performance", list(record = function(call) {
  found <- unclass(call$result)
  if (is.null(used <- call$scored)) not_covered("it was not given two classes")
  if (used$robust) not_covered("pyimpl does not take its argument robust")
  if (anyNA(used$yvar)) not_covered("R counts a row that lacks its class as one of the commoner class")
  figures <- c(
    imbalance_ratio = "iratio", sensitivity = "sens", specificity = "spec", precision = "prec", npv = "npv", misclassification = "misclass",
    f1 = "F1", g_mean = "gmean", pr_auc = "pr.auc", brier = "brier", normalized_brier = "brier.norm", auc = "auc", log_loss = "logloss"
  )
  list(
    inputs = scored(used$yvar, used$prob.matx[, if (used$minority == 1) 2:1 else 1:2, drop = FALSE]),
    arguments = list(threshold = if (!is.null(call$given$threshold)) found[["threshold"]]),
    outputs = lapply(figures, function(name) as.double(found[[name]])), not_judged = "F1mod, the means of F1 and G-mean, and the figures for random guesses"
  )
}))
