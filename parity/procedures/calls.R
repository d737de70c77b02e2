# For the recorders in each folder's calls.R, which `parity trace` loads after that folder's other R file.
#
# recorders[["package::function"]] is a list of:
#   record(call)     gives the record once the call has returned. `call` holds its `result`, its `frame`, and the
#                    arguments as `given`. A record has `inputs`, `arguments` and `outputs`, and may have the key of the
#                    `model` that it used, that of the one that it `made`, what is `not_judged`, and `notes`.
#   refits           for a fit that pec may repeat on other rows; pec/calls.R describes it
#   force            arguments to evaluate on entry, so that the generator's state is taken after any draws in them
#   on_inner_entry(outer, frame), on_inner_exit(outer, frame, result)
#                    for when another watched call, `outer`, calls this function
#   restores_stream  TRUE if the function puts the generator back as it found it, once the watcher has seen it return
#   only_inner       TRUE if the script's own calls of it are of no interest
#   only_fetches(result)
#                    TRUE if the call gave data back and worked nothing out, so that it needs no verdict
#
# on_competing_risks[["package::function"]] takes its place if `applies(call)`, and is known to Python by that name with
# " on competing risks" added. It has a `record`, and may have an `on_entry(call)`.

not_covered <- function(reason) stop(structure(class = c("not_covered", "condition"), list(message = reason)))

# Refuses a call that was given any of these arguments, unless as NULL.
refuse_given <- function(call, ...) {
  for (name in intersect(c(...), ls(call$given))) {
    if (!is.null(call$given[[name]])) not_covered(sprintf("pyimpl does not take its argument %s", name))
  }
}

dots_of <- function(call) eval(quote(list(...)), call$frame)

without_backticks <- function(names) if (any(startsWith(names, "`"), endsWith(names, "`"))) gsub("^`|`$", "", names) else names

# A fit is known again by its own numbers, since a mark on it would change what the script prints.
key_of <- function(...) {
  paste(vapply(list(...), function(values) sprintf("%a", sum(as.double(values) * sqrt(seq_along(values)), na.rm = TRUE)), ""), collapse = "")
}

forest_key <- function(object) {
  forest <- if (inherits(object, "forest")) object else object[["forest"]]
  if (is.null(nodes <- forest[["nativeArray"]])) return(NULL)
  # The same trees may have other labels, or another kind of error.
  words <- paste(c(forest$family, levels(forest$yvar), forest$perf.type == "brier", is.null(forest$uno.weights)), collapse = " ")
  key_of(forest$seed, nodes$parmID, nodes$contPT, nodes$nodeSZ, unlist(forest$yvar, use.names = FALSE), forest$time.interest, charToRaw(words))
}

# Only what the host can read: numbers, logicals and factors, with no other attributes.
plain_column <- function(column, name = "") {
  if (is.factor(column)) return(structure(as.integer(column), levels = levels(column), class = c(if (is.ordered(column)) "ordered", "factor")))
  if (is.character(column)) not_covered(sprintf("its column %s is text, and not a factor", name))
  if (NCOL(column) > 1 || !is.atomic(column)) not_covered(sprintf("its column %s is a matrix or a list", name))
  as.vector(unclass(column))
}

plain_frame <- function(frame, text_as_factor = FALSE) {
  columns <- as.list(frame)
  for (j in which(!vapply(columns, is.double, NA) | lengths(lapply(columns, attributes)))) {
    columns[[j]] <- plain_column(if (text_as_factor && is.character(columns[[j]])) factor(columns[[j]]) else columns[[j]], names(frame)[j])
  }
  `attributes<-`(columns, list(names = names(frame), class = "data.frame", row.names = c(NA, -NROW(columns[[1]]))))
}

outcome_frame <- function(yvar) plain_frame(list(time = yvar[[1]], event = as.integer(yvar[[2]] != 0)))

family_of <- function(object) {
  kinds <- c(`regr+` = "multivariate", `class+` = "multivariate", `mix+` = "multivariate", unsupv = "unsupervised")
  if (object$family %in% names(kinds)) not_covered(sprintf("pyimpl has no %s forest, which is R's family %s", kinds[[object$family]], object$family))
  if (!object$family %in% c("surv", "surv-CR", "regr", "class")) not_covered(sprintf("pyimpl has no forest of the family %s", object$family))
  object$family
}

forest_outcome <- function(rows, object) {
  y <- rows[object$yvar.names]
  switch(object$family,
    surv = outcome_frame(y),
    `surv-CR` = plain_frame(setNames(y, c("time", "event"))),
    plain_frame(list(y = y[[1]]), text_as_factor = object$family == "class")
  )
}

# With one kind of event coded other than 1, R's Uno weights take every event for a censoring.
ODD_WEIGHTS <- "R's error counts only a status of 1 as an event in its weights"
has_odd_weights <- function(object) {
  forest <- if (inherits(object, "forest")) object else object$forest
  object$family == "surv" && any(object$yvar[[2]] > 1, na.rm = TRUE) && (is.null(forest) || !is.null(forest$uno.weights))
}

surv_frame <- function(y) {
  if (attr(y, "type") != "right") not_covered("pyimpl takes only right-censored times, with one kind of event and no delayed entry")
  if (ncol(y) != 2) not_covered("its Surv object is malformed, so R's figure means nothing (rms::psm makes such an object for its Dxy)")
  outcome_frame(list(y[, 1], y[, 2]))
}

# Times that differ, and that the survival package takes for the same.
has_near_ties <- function(time) any(survival::aeqSurv(survival::Surv(time))[, 1] != time)

# Rows whose curves are compared, evenly spaced.
curve_rows <- function(n) unique(round(seq(1, n, length.out = min(n, 200))))
