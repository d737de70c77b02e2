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

require_survival <- function(object) {
  if (object$family != "surv") not_covered(sprintf("pyimpl has no forest of the family %s", object$family))
}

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
  require_survival(fit)
  refuse_given(call, "yvar.wt", "split.wt")
  imputes <- match.arg(given$na.action, c("na.omit", "na.impute")) == "na.impute" # with nimpute, R overwrites its own
  # The fit may not keep its rows, or may hold them with the missing values filled in.
  rows <- if (is.null(fit[["xvar"]]) || imputes) as.data.frame(given$data)[c(fit$xvar.names, fit$yvar.names)] else cbind(fit$xvar, fit$yvar)
  if (!imputes) rows <- rows[complete.cases(rows), ]
  if (nrow(rows) != fit$n) not_covered("R left out rows that lack every value")
  if (call$frame$nimpute > 1 && anyNA(rows)) not_covered("pyimpl does not take its argument nimpute")
  # As R settled them, since it rounds numbers and completes abbreviations.
  arguments <- c(
    mget(intersect(c("ntree", "mtry", "nodesize", "nsplit", "bootstrap", "samptype", "na.action"), ls(given)), call$frame),
    if (!is.null(given$importance)) list(importance = kind_of_importance(given$importance)),
    mget(intersect(c("nodedepth", "ntime", "block.size", "seed", "xvar.wt", "sampsize", "use.uno"), ls(given)), given),
    if (!is.null(given$splitrule)) list(splitrule = fit$splitrule)
  )
  if (is.function(arguments$sampsize)) arguments$sampsize <- round(arguments$sampsize(fit$n))
  if (isTRUE(arguments$nodedepth < 0)) arguments$nodedepth <- NULL
  if ("ntime" %in% ls(given) && is.null(arguments$ntime)) arguments$ntime <- 0
  shown <- curve_rows(fit$n)
  outputs <- c(list(times = fit$time.interest, curve_rows = shown), ensemble(fit, "", "", seq_len(fit$n), shown))
  if (!is.null(fit$predicted.oob)) outputs <- c(outputs, ensemble(fit, ".oob", "oob_", seq_len(fit$n), shown))
  if (!is.null(fit$predicted.oob) && !is.null(fit$err.rate)) {
    outputs <- c(outputs, oob_error = fit$err.rate[fit$ntree], on_variables(fit, fit$xvar.names, list(block_size = arguments$block.size)))
  }
  if (!is.null(fit$inbag)) outputs <- c(outputs, list(inbag = t(fit$inbag), membership = t(fit$membership)))
  has_nodes <- !is.null(fit[["forest"]][["nativeArray"]])
  if (has_nodes) outputs$nodes <- node_table(fit, setNames(nm = fit$xvar.names))
  kept <- intersect(c("proximity", "distance", "forest.wt", "var.used", "split.depth", "case.depth", "imputed.data"), names(Filter(length, fit)))
  list(
    inputs = list(X = plain_frame(rows[fit$xvar.names]), y = outcome_frame(rows[fit$yvar.names]), case_wt = as.vector(given$case.wt), samp = unname(given$samp)),
    arguments = c(arguments, drawn_seed = call$seed), outputs = outputs, made = forest_key(fit), notes = check_dots(call),
    not_judged = c(kept, if (!has_nodes) "the nodes, which R did not keep", if (length(shown) < fit$n) "the curves of all but 200 rows")
  )
})

recorders[["randomForestSRC::predict.rfsrc"]] <- list(force = "object", record = function(call) {
  found <- call$result
  object <- call$given$object
  require_survival(found)
  refuse_given(call, "get.tree", "marginal.xvar")
  if (!is.null(found$importance)) not_covered("pyimpl gives no importance for a prediction")
  if (identical(call$given$outcome, "test") || isTRUE(call$given$ptn.count > 0)) not_covered("pyimpl does not refit or prune a forest's leaves")
  record <- list(model = forest_key(object), arguments = list(seed = call$given$seed, drawn_seed = call$seed), notes = check_dots(call))
  if (is.null(newdata <- call$given$newdata)) {
    outputs <- list(mortality = as.vector(found$predicted), oob_mortality = as.vector(found$predicted.oob))
    return(c(record, list(outputs = outputs, not_judged = "its curves and error rate")))
  }
  newdata <- as.data.frame(newdata)
  X <- plain_frame(newdata[object$xvar.names], text_as_factor = TRUE)
  y <- if (all(object$yvar.names %in% names(newdata))) outcome_frame(newdata[object$yvar.names])
  fills_at_random <- identical(pmatch(call$given$na.action, c("na.omit", "na.impute", "na.random")), 3L)
  if (fills_at_random && (anyNA(X) || anyNA(y))) not_covered("pyimpl does not fill in missing values at random")
  imputes <- !is.null(found$imputed.data)
  if (imputes && anyNA(y)) not_covered("pyimpl does not impute outcomes")
  kept <- if (found$n == nrow(X)) seq_len(nrow(X)) else match(rownames(newdata), rownames(found$xvar))
  shown <- curve_rows(nrow(X))
  outputs <- c(list(times = found$time.interest, curve_rows = shown), ensemble(found, "", "new_", kept, shown))
  outputs$new_error <- if (!is.null(y)) found$err.rate[found$ntree]
  record$arguments$imputes <- if (anyNA(X)) imputes
  c(record, list(inputs = list(X_new = X, y_new = y), outputs = outputs, not_judged = if (length(shown) < nrow(X)) "the curves of all but 200 rows"))
})

recorders[["randomForestSRC::vimp"]] <- recorders[["randomForestSRC::vimp.rfsrc"]] <- list(force = "object", record = function(call) {
  require_survival(call$given$object)
  if (isTRUE(call$given$joint)) not_covered("pyimpl has no joint importance")
  if (!is.null(dots_of(call)$newdata) || !is.null(dots_of(call)$subset)) not_covered("pyimpl measures importance on the training rows alone")
  arguments <- mget(intersect(c("block.size", "seed"), ls(call$given)), call$given)
  if (!is.null(call$given$importance)) arguments$importance <- kind_of_importance(call$given$importance)
  names <- if (!is.null(call$given$xvar.names)) as.list(names(call$result$importance))
  list(model = forest_key(call$given$object), arguments = c(list(xvar_names = names), arguments), outputs = list(vimp = as.vector(call$result$importance)))
})

recorders[["randomForestSRC::max.subtree"]] <- recorders[["randomForestSRC::max.subtree.rfsrc"]] <- list(record = function(call) {
  found <- call$result
  require_survival(call$given$object)
  if (isTRUE(call$given$max.order == 0)) not_covered("pyimpl gives no depths tree by tree")
  outputs <- list(minimal_depth = unname(found$order[, 1]), threshold = found$threshold, selected = as.integer(rownames(found$order) %in% found$topvars))
  list(
    model = forest_key(call$given$object), arguments = mget(intersect("conservative", ls(call$given)), call$given),
    outputs = outputs, not_judged = "depths beyond the first order, and the counts of subtrees"
  )
})
