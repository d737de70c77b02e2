refuse_near_ties <- function(times) {
  if (any(vapply(times, has_near_ties, NA))) not_covered("pyimpl would merge some nearly equal times that R kept apart")
}

# survfit passes these on, and they are matched there with abbreviations and by position.
survfit_options <- function(call) {
  taken <- list(x = 0, y = 0, weights = 0, stype = 0, ctype = 0, id = 0, cluster = 0, robust = 0, entry = 0, time0 = 0)
  taken <- taken[names(taken) %in% names(formals(survival:::survfitKM))] # older releases lack the last two
  as.list(match.call(survival:::survfitKM, as.call(c(quote(survfitKM), taken, dots_of(call)))))
}

recorders[["survival::survfit.formula"]] <- list(record = function(call) {
  fit <- call$result
  frame <- call$frame
  y <- surv_frame(frame$Y)
  if (anyNA(y) || anyNA(frame$X)) not_covered("its na.action left missing values in")
  if (any(frame$casewt != 1)) not_covered("pyimpl has no curves with case weights")
  if (any(frame$time0)) not_covered("pyimpl does not take its argument time0")
  options <- survfit_options(call)
  if (!is.null(options$start.time)) not_covered("pyimpl does not take its argument start.time")
  # The older argument `type` overrides stype and ctype.
  type <- if (!is.null(options$type)) pmatch(options$type, c("kaplan-meier", "fleming-harrington", "fh2"))
  if (if (is.null(type)) frame$ctype != 1 else type == 3) not_covered("pyimpl has no correction of the hazard for ties")
  group <- if (nlevels(frame$X) > 1) plain_column(frame$X)
  # R merges near ties over all the groups at once, so a group's times are taken as it left them.
  if (is.null(group) && frame$timefix) y <- surv_frame(model.response(frame$mf)) else refuse_near_ties(split(y$time, frame$X))
  list(
    inputs = list(y = y, group = group), arguments = list(stype = if (is.null(type)) frame$stype else type),
    outputs = list(times = fit$time, at_risk = fit$n.risk, events = fit$n.event, censored = fit$n.censor, survival = fit$surv, cumulative_hazard = fit$cumhaz),
    not_judged = c(if (!is.null(fit$std.err)) "standard errors", if (!is.null(fit$lower)) "confidence intervals", grep("^influence", names(fit), value = TRUE))
  )
})

recorders[["survival::survdiff"]] <- list(record = function(call) {
  fit <- call$result
  frame <- call$frame
  if (!is.null(frame$offset)) not_covered("pyimpl has no one-sample log-rank test")
  if (length(unique(frame$strata.keep)) > 1) not_covered("pyimpl has no log-rank test within strata")
  if (frame$rho != 0) not_covered("pyimpl has only the log-rank test, for which rho is 0")
  y <- surv_frame(model.response(frame$m))
  if (!frame$timefix) refuse_near_ties(list(y$time))
  list(
    inputs = list(y = y, group = plain_column(frame$groups)), not_judged = "the p-value",
    outputs = list(observed = as.vector(fit$obs), expected = as.vector(fit$exp), variance = unname(fit$var), statistic = fit$chisq)
  )
})
