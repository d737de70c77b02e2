# `event` is a cause's place among the states, or 0.
history_frame <- function(history) {
  if (!all(colnames(history) %in% c("time", "status", "event"))) not_covered("pyimpl takes only right-censored times with no delayed entry")
  event <- history[, "status"] * if ("event" %in% colnames(history)) history[, "event"] else 1
  plain_frame(list(time = as.double(history[, "time"]), event = as.integer(event)))
}

# A matrix with a column for each cause. The groups' curves lie end to end.
by_cause <- function(columns) matrix(as.double(unlist(columns)), ncol = if (is.list(columns)) length(columns) else NCOL(columns))

recorders[["prodlim::prodlim"]] <- list(record = function(call) {
  fit <- call$result
  frame <- call$frame
  if (!fit$model %in% c("survival", "competing.risks")) not_covered("pyimpl has no curves for a model of several states")
  if (fit$covariate.type > 2) not_covered("pyimpl has no curves by nearest neighbours")
  if (fit$reverse) not_covered("pyimpl does not take its argument reverse")
  if (frame$weighted || !is.null(fit$clustervar)) not_covered("pyimpl has no such curves with case weights or clusters")
  is_competing <- fit$model == "competing.risks"
  errors <- if (is_competing) fit$se.cuminc else fit$se.surv
  list(
    inputs = list(y = history_frame(frame$response), group = if (fit$covariate.type == 2) plain_column(frame$S[frame$sorted])),
    arguments = list(n_causes = if (is_competing) length(fit$cuminc) else 1, time_ties = "exact"),
    outputs = c(
      list(times = fit$time, at_risk = fit$n.risk, events = by_cause(fit$n.event), survival = fit$surv),
      list(incidence = if (is_competing) by_cause(fit$cuminc), variance = if (length(errors)) by_cause(errors)^2)
    ),
    not_judged = if (!is.null(fit$lower)) "confidence intervals"
  )
})

on_competing_risks[["survival::survfit.formula"]] <- list(
  applies = function(call) identical(attr(call$frame$Y, "type"), "mright"),
  record = function(call) {
    fit <- call$result
    frame <- call$frame
    if (anyNA(frame$Y) || anyNA(frame$X)) not_covered("its na.action left missing values in")
    if (any(frame$casewt != 1)) not_covered("pyimpl has no cumulative incidence with case weights")
    if (length(frame$istate) || length(frame$cluster) || anyDuplicated(frame$id)) not_covered("pyimpl takes one row for each subject, all starting in the same state")
    if (any(frame$time0) || frame$stype != 1 || frame$ctype != 1) not_covered("pyimpl does not take its arguments time0, stype and ctype for competing risks")
    options <- names(match.call(survival:::survfitAJ, as.call(c(quote(survfitAJ), list(X = 0, Y = 0), dots_of(call)))))
    for (name in intersect(c("start.time", "p0", "type"), options)) not_covered(sprintf("pyimpl does not take its argument %s for competing risks", name))
    group <- if (nlevels(frame$X) > 1) plain_column(frame$X)
    # R merges near ties over all the groups at once, so a group's times are taken as it left them.
    is_whole <- is.null(group) && frame$timefix
    y <- if (is_whole) model.response(frame$mf) else frame$Y
    states <- match(attr(y, "states"), fit$states)
    list(
      inputs = list(y = plain_frame(list(time = y[, 1], event = as.integer(y[, 2]))), group = group),
      arguments = list(n_causes = length(states), time_ties = if (!is_whole) "exact"),
      outputs = list(
        times = fit$time, at_risk = fit$n.risk[, 1], events = by_cause(fit$n.event[, states]), survival = fit$pstate[, 1],
        incidence = by_cause(fit$pstate[, states]), variance = if (!is.null(fit$std.err)) by_cause(fit$std.err[, states])^2
      ),
      not_judged = c("cumulative hazards", if (!is.null(fit$lower)) "confidence intervals", grep("^influence", names(fit), value = TRUE))
    )
  }
)

# pec and cindex look predictEventProb up from their own frame, so standing in for it there catches every method.
keep_incidences <- function(call) {
  stand_in <- function(object, newdata, times, cause, ...) {
    predicted <- predictEventProb(object = object, newdata = newdata, times = times, cause = cause, ...)
    if (length(call$incidences) < call$frame$NF) call$incidences <- c(call$incidences, list(predicted))
    predicted
  }
  environment(stand_in) <- list2env(list(call = call), parent = asNamespace("pec"))
  call$frame$predictEventProb <- stand_in
}

# The record of R's `scores`, at those `columns` of the times for which every model has predictions.
scored_incidences <- function(call, scores, times, columns = seq_along(times)) {
  frame <- call$frame
  if (frame$do.resample) not_covered("pyimpl does not resample scores for competing risks")
  if (frame$cens.model != "marginal" && !(frame$cens.model == "none" && all(frame$status == 1))) not_covered("pyimpl's scores for competing risks take only marginal censoring weights")
  if (frame$predictHandlerFun != "predictEventProb") not_covered("pyimpl does not take its argument lyl")
  if (length(attr(frame$m, "na.action"))) not_covered("pec does not keep the rows in line once na.action has dropped some")
  risks <- Map(function(predicted, model) {
    is_one_curve <- is.null(dim(predicted)) && length(predicted) != frame$N && length(predicted) == length(times)
    if (is_one_curve) return(matrix(as.double(predicted)[columns], frame$N, length(columns), byrow = TRUE))
    if (!length(predicted) %in% (frame$N * c(1, length(times)))) not_covered("a model's predictions are not one for each row and time")
    rows <- if (inherits(model, c("matrix", "numeric"))) seq_len(frame$N) else order(frame$neworder)
    matrix(as.double(predicted), frame$N, length(times))[rows, columns, drop = FALSE]
  }, call$incidences, frame$object)
  kept <- Reduce(`&`, lapply(risks, function(each) !is.na(colSums(each))))
  if (!any(kept)) not_covered("some predictions are missing at every time")
  history <- model.response(frame$m)
  list(
    inputs = c(list(y = history_frame(history), times = as.double(times[columns[kept]])), setNames(lapply(risks, function(each) each[, kept, drop = FALSE]), paste0("risk_", seq_along(risks)))),
    arguments = list(models = as.list(make.unique(names(frame$object))), cause = match(frame$cause, attr(history, "states"))),
    outputs = lapply(scores, function(by_model) unname(do.call(rbind, by_model))[, columns[kept], drop = FALSE]),
    not_judged = c("the models' predictions, which were taken from R", if (!all(kept)) "the times at which a prediction is missing")
  )
}

has_causes <- function(call) identical(call$frame$model.type, "competing.risks")

on_competing_risks[["pec::pec"]] <- list(on_entry = keep_incidences, applies = has_causes, record = function(call) {
  times <- call$frame$times
  if (is.unsorted(times) || max(times) > max(call$frame$Y)) not_covered("its times are out of order, or go on after the follow-up")
  # Some of the times stand for all, once a model's predictions would pass two million.
  columns <- unique(round(seq(1, length(times), length.out = min(length(times), max(2e6 %/% call$frame$N, 10)))))
  record <- scored_incidences(call, list(apparent = call$result$AppErr), times, columns)
  record$not_judged <- c(record$not_judged, if (length(columns) < length(times)) sprintf("all but %d of its times", length(columns)))
  record
})

on_competing_risks[["pec::cindex"]] <- list(on_entry = keep_incidences, applies = has_causes, record = function(call) {
  if (isTRUE(call$given$ipcw.limit != 0)) not_covered("pyimpl does not take its argument ipcw.limit")
  record <- scored_incidences(call, list(c_index = call$result$AppCindex), call$frame$eval.times)
  record$arguments$tied_predictions_in <- if (!call$frame$tiedPredictionsIn) FALSE
  record$not_judged <- c(record$not_judged, "the weighted counts of pairs")
  record
})
