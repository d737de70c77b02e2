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
  is_merged_here <- is.null(group) && frame$timefix
  if (is_merged_here) y <- surv_frame(model.response(frame$mf))
  is_usual <- isTRUE(fit$logse) && is.null(fit$conf.lower) && !isTRUE(fit$robust) && is.null(frame$cluster) && !isTRUE(frame$robust)
  has_errors <- is_usual && !is.null(fit$std.err)
  has_limits <- is_usual && !is.null(fit$lower)
  medians <- medians_of(fit)
  list(
    inputs = list(y = y, group = group),
    arguments = list(
      stype = if (is.null(type)) frame$stype else type, conf_type = if (has_limits) fit$conf.type, conf_int = if (has_limits) fit$conf.int,
      time_ties = if (!is_merged_here && any(vapply(split(y$time, frame$X), has_near_ties, NA))) "exact"
    ),
    outputs = list(
      times = fit$time, at_risk = fit$n.risk, events = fit$n.event, censored = fit$n.censor, survival = fit$surv, cumulative_hazard = fit$cumhaz,
      standard_errors = if (has_errors) fit$std.err * fit$surv, lower = if (has_limits) fit$lower, upper = if (has_limits) fit$upper,
      median = medians$median, median_limits = if (has_limits) medians$median_limits
    ),
    not_judged = c(
      if (!has_errors && !is.null(fit$std.err)) "standard errors", if (!has_limits && !is.null(fit$lower)) "confidence intervals",
      if (has_errors) "the standard errors of the cumulative hazard", grep("^influence", names(fit), value = TRUE)
    )
  )
})

recorders[["survival::survdiff"]] <- list(record = function(call) {
  fit <- call$result
  frame <- call$frame
  if (!is.null(frame$offset)) not_covered("pyimpl has no one-sample log-rank test")
  y <- surv_frame(model.response(frame$m))
  list(
    inputs = list(y = y, group = plain_column(frame$groups), strata = if (length(unique(frame$strata.keep)) > 1) plain_column(frame$strata.keep)),
    arguments = list(rho = if (frame$rho != 0) frame$rho, time_ties = if (!frame$timefix) "exact"),
    outputs = logrank_figures(fit), not_judged = if (is.matrix(fit$obs)) "each stratum's own counts"
  )
})
