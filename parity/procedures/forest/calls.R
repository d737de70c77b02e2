# These choose only what R keeps or prints.
KEPT_OR_PRINTED <- c("terminal.qualts", "terminal.quants", "cse", "csv")

# An argument in ... is either one of the package's hidden options or is ignored by it, a misspelt one included.
check_dots <- function(call) {
  names <- setdiff(names(dots_of(call)), KEPT_OR_PRINTED)
  is_hidden <- vapply(sprintf("is.hidden.%s", names), exists, NA, asNamespace("randomForestSRC"))
  is_set <- !vapply(dots_of(call)[names], is.null, NA)
  if (any(is_hidden & is_set)) not_covered(sprintf("pyimpl does not take its argument %s", names[is_hidden & is_set][1]))
  sprintf("R ignores the argument %s.", names[!is_hidden])
}

# The arguments that only some families read. R takes a `cause` that makes no sense for none.
family_arguments <- function(fit, given) {
  own <- if (is.null(fit$time.interest)) list() else mget(intersect(c("ntime", "use.uno"), ls(given)), given)
  if ("ntime" %in% names(own) && is.null(own$ntime)) own$ntime <- 0
  if (fit$family == "surv-CR" && any(fit$cause.wt != 1)) own$cause <- given$cause
  if (fit$family == "class") own$perf.type <- kind_of_error(given$perf.type)
  own
}

kind_of_error <- function(given) {
  kinds <- c("none", "default", "standard", "misclass", "brier")
  kind <- if (!is.null(given)) kinds[pmatch(given[1], kinds)]
  if (anyNA(kind)) not_covered(sprintf("pyimpl has no perf.type %s", given[1]))
  if (identical(kind, "brier")) kind
}

# A later call may ask for another kind of error than the fit's.
has_own_error <- function(object, given) {
  fitted <- if (inherits(object, "forest")) object$perf.type else object$forest$perf.type
  object$family == "class" && !is.null(given) && !identical(kind_of_error(given), kind_of_error(fitted))
}

ON_THREADS <- "change from run to run on several threads, unless the script sets options(rf.cores = 1)"
uses_openmp <- local({
  found <- NULL
  function() if (is.null(found)) found <<- has_openmp() else found
})
is_threaded <- function() uses_openmp() && randomForestSRC:::get.rf.cores() != 1

with_grid <- function(result, shown) if (!is.null(result$time.interest)) list(times = result$time.interest, curve_rows = shown)

unshown_curves <- function(result, shown, n) if (!is.null(result$time.interest) && length(shown) < n) "the curves of all but 200 rows"

kind_of_importance <- function(given) {
  kinds <- c("FALSE", "TRUE", "none", "anti", "permute", "random")
  kind <- kinds[pmatch(as.character(given)[1], kinds)]
  if (is.na(kind)) not_covered(sprintf("pyimpl has no importance of the kind %s", given[1]))
  if (kind %in% kinds[1:2]) as.logical(kind) else kind
}

# A forest draws one number, and this is where. Any draws in its lazy arguments lie on either side.
recorders[["randomForestSRC::get.seed"]] <- list(
  only_inner = TRUE,
  on_inner_entry = function(outer, frame) if (outer$package == "randomForestSRC" && is.null(outer$seed)) {
    force(frame$seed)
    outer$state <- stream_state()
  },
  on_inner_exit = function(outer, frame, result) if (is.null(outer$seed)) outer$seed <- result
)

recorders[["randomForestSRC::rfsrc"]] <- list(record = function(call) {
  fit <- call$result
  given <- call$given
  family <- family_of(fit)
  refuse_given(call, "yvar.wt", "split.wt")
  imputes <- match.arg(given$na.action, c("na.omit", "na.impute")) == "na.impute" # with nimpute, R overwrites its own
  # The fit may not keep its rows, or may hold them with the missing values filled in.
  rows <- if (is.null(fit[["xvar"]]) || imputes) as.data.frame(given$data)[c(fit$xvar.names, fit$yvar.names)] else cbind(fit$xvar, setNames(data.frame(fit$yvar), fit$yvar.names))
  if (!imputes && anyNA(rows)) rows <- rows[complete.cases(rows), ]
  if (fit$splitrule == "logrankscore" && any(rows[[fit$yvar.names[2]]] > 1, na.rm = TRUE)) not_covered("pyimpl's logrankscore takes only a status of 0 or 1")
  if (imputes) rows <- rows[rowSums(!is.na(rows)) > 0, ]
  if (nrow(rows) != fit$n) not_covered("R kept rows that lack every value of the model's variables")
  has_blocks <- is_threaded() && isTRUE(fit$block.size < fit$ntree)
  if (has_blocks && fit$nimpute == 1 && anyNA(rows[fit$yvar.names])) not_covered(paste("its imputed outcomes", ON_THREADS))
  # As R settled them, since it rounds numbers and completes abbreviations.
  arguments <- c(
    mget(intersect(c("ntree", "mtry", "nodesize", "nsplit", "bootstrap", "samptype", "na.action", "nimpute"), ls(given)), call$frame),
    if (!is.null(given$importance)) list(importance = kind_of_importance(given$importance)),
    mget(intersect(c("nodedepth", "block.size", "seed", "xvar.wt", "sampsize"), ls(given)), given),
    family_arguments(fit, given),
    if (!is.null(given$splitrule)) list(splitrule = fit$splitrule)
  )
  if (imputes) arguments$na.action <- "na.impute"
  if (is.function(arguments$sampsize)) arguments$sampsize <- round(arguments$sampsize(fit$n))
  if (isTRUE(arguments$nodedepth < 0)) arguments$nodedepth <- NULL
  shown <- curve_rows(fit$n)
  outputs <- c(with_grid(fit, shown), ensemble(fit, "", "", seq_len(fit$n), shown))
  if (!is.null(fit$predicted.oob)) outputs <- c(outputs, ensemble(fit, ".oob", "oob_", seq_len(fit$n), shown))
  if (!is.null(fit$predicted.oob) && !is.null(fit$err.rate) && !has_odd_weights(fit)) {
    outputs <- c(outputs, oob_errors(fit), on_variables(fit, fit$xvar.names, list(block_size = arguments$block.size)))
  }
  by_chance <- if (has_blocks) intersect(c("tree_counts", "error_by_trees", if (fit$block.size > 1) c("importance", "class_importance")), names(outputs))
  outputs[by_chance] <- NULL
  if (imputes && anyNA(rows)) outputs <- c(outputs, Filter(length, imputed_values(fit, rows, "")))
  if (!is.null(fit$inbag)) outputs <- c(outputs, list(inbag = t(fit$inbag), membership = t(fit$membership)))
  has_nodes <- !is.null(fit[["forest"]][["nativeArray"]])
  if (has_nodes) outputs$nodes <- node_table(fit, setNames(nm = fit$xvar.names))
  kept <- intersect(c("proximity", "distance", "forest.wt", "var.used", "split.depth", "case.depth"), names(Filter(length, fit)))
  list(
    inputs = list(X = plain_frame(rows[fit$xvar.names]), y = forest_outcome(rows, fit), case_wt = as.vector(given$case.wt), samp = unname(given$samp)),
    arguments = c(arguments, drawn_seed = call$seed, family = family, openmp = uses_openmp()), outputs = outputs, made = forest_key(fit),
    notes = c(check_dots(call), if (!is.null(given$cause) && is.null(arguments$cause)) "R ignores this value of cause."),
    not_judged = c(kept, if (length(by_chance)) paste("its importance and its errors by trees, which", ON_THREADS), if (!has_nodes) "the nodes, which R did not keep", unshown_curves(fit, shown, fit$n), if (has_odd_weights(fit)) paste("its error and importance, since", ODD_WEIGHTS))
  )
})

recorders[["randomForestSRC::predict.rfsrc"]] <- list(force = "object", record = function(call) {
  found <- call$result
  object <- call$given$object
  family <- family_of(found)
  refuse_given(call, "get.tree", "marginal.xvar")
  if (!is.null(found$importance)) not_covered("pyimpl gives no importance for a prediction")
  if (identical(call$given$outcome, "test") || isTRUE(call$given$ptn.count > 0)) not_covered("pyimpl does not refit or prune a forest's leaves")
  record <- list(model = forest_key(object), arguments = list(seed = call$given$seed, drawn_seed = call$seed, family = family), notes = check_dots(call))
  if (is.null(newdata <- call$given$newdata)) {
    first_of <- function(suffix, prefix) if (!is.null(found[[paste0("predicted", suffix)]])) ensemble(found, suffix, prefix, seq_len(found$n), 1)[1]
    others <- switch(family, regr = "its error rate", class = "its labels and error rate", "its curves and error rate")
    return(c(record, list(outputs = c(first_of("", ""), first_of(".oob", "oob_")), not_judged = others)))
  }
  newdata <- as.data.frame(newdata)
  X <- plain_frame(newdata[object$xvar.names], text_as_factor = TRUE)
  y <- if (all(object$yvar.names %in% names(newdata))) forest_outcome(newdata, object)
  fills_at_random <- identical(pmatch(call$given$na.action, c("na.omit", "na.impute", "na.random")), 3L)
  if (fills_at_random && (anyNA(X) || anyNA(y))) not_covered("pyimpl does not fill in missing values at random")
  imputes <- !is.null(found$imputed.data)
  kept <- if (found$n == nrow(X)) seq_len(nrow(X)) else match(rownames(newdata), rownames(found$xvar))
  shown <- curve_rows(nrow(X))
  outputs <- c(with_grid(found, shown), ensemble(found, "", "new_", kept, shown))
  errors_left <- NULL
  if (!is.null(y) && !is.null(found$err.rate)) {
    if (has_odd_weights(object)) errors_left <- paste("its error, since", ODD_WEIGHTS)
    if (has_own_error(object, call$given$perf.type)) errors_left <- "its error, which is of another kind than the fit's"
    if (is.null(errors_left)) outputs$new_error <- last_error(found)
    if (is.null(errors_left) && family == "class") errors_left <- "the error of each class"
  }
  record$arguments$imputes <- if (anyNA(X) || (imputes && anyNA(y))) imputes
  c(record, list(inputs = list(X_new = X, y_new = y), outputs = outputs, not_judged = c(unshown_curves(found, shown, nrow(X)), errors_left)))
})

recorders[["randomForestSRC::vimp"]] <- recorders[["randomForestSRC::vimp.rfsrc"]] <- list(force = "object", record = function(call) {
  family <- family_of(call$given$object)
  if (has_own_error(call$given$object, dots_of(call)$perf.type)) not_covered("pyimpl measures importance by the fit's own perf.type")
  if (has_odd_weights(call$given$object)) not_covered(ODD_WEIGHTS)
  if (is_threaded() && !isTRUE(call$result$block.size %in% c(1, call$result$ntree))) not_covered(paste("R's figures", ON_THREADS))
  if (isTRUE(call$given$joint)) not_covered("pyimpl has no joint importance")
  if (!is.null(dots_of(call)$newdata) || !is.null(dots_of(call)$subset)) not_covered("pyimpl measures importance on the training rows alone")
  arguments <- mget(intersect(c("block.size", "seed"), ls(call$given)), call$given)
  if (!is.null(call$given$importance)) arguments$importance <- kind_of_importance(call$given$importance)
  if (is.null(call$result$err.rate)) not_covered("R measured nothing, as happens after a call of predict has imputed an outcome")
  if (family == "class" && call$result$ntree == 1) not_covered("for one tree, R gives every predictor the figures of the first")
  table <- as.matrix(call$result$importance)
  names <- if (!is.null(call$given$xvar.names)) as.list(rownames(table))
  list(model = forest_key(call$given$object), arguments = c(list(xvar_names = names, family = family), arguments), outputs = list(vimp = error_rows(table, TRUE)))
})

recorders[["randomForestSRC::max.subtree"]] <- recorders[["randomForestSRC::max.subtree.rfsrc"]] <- list(record = function(call) {
  found <- call$result
  family <- family_of(call$given$object)
  if (isTRUE(call$given$max.order == 0)) not_covered("pyimpl gives no depths tree by tree")
  outputs <- list(minimal_depth = unname(found$order[, 1]), threshold = found$threshold, selected = as.integer(rownames(found$order) %in% found$topvars))
  list(
    model = forest_key(call$given$object), arguments = c(mget(intersect("conservative", ls(call$given)), call$given), family = family),
    outputs = outputs, not_judged = "depths beyond the first order, and the counts of subtrees"
  )
})
