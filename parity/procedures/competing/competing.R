cause_of <- function(data, arguments) if (is.null(arguments$cause)) min(data$scored$event[data$scored$event > 0]) else arguments$cause

cumulative_incidence <- function(data, arguments) {
  scored <- data$scored
  cause <- as.character(cause_of(data, arguments))
  if (arguments$convention == "prodlim") {
    call <- quote(prodlim(Hist(time, event) ~ 1, data = scored))
    fit <- eval(call)
    found <- list(at_risk = fit$n.risk, events = fit$n.event[[cause]], incidence = fit$cuminc[[cause]], variance = fit$se.cuminc[[cause]]^2)
  } else {
    scored$event <- factor(scored$event, sort(union(0, scored$event)))
    call <- quote(survfit(Surv(time, event) ~ 1, data = scored))
    fit <- eval(call)
    state <- match(cause, fit$states)
    found <- list(at_risk = fit$n.risk[, 1], events = fit$n.event[, state], incidence = fit$pstate[, state], variance = fit$std.err[, state]^2)
  }
  c(list(call = call, times = fit$time), found)
}

competing_brier <- function(data, arguments) {
  scored <- data$scored
  # pec wants a column for each point of its final grid, which starts at 0 and ends within follow-up.
  times <- sort(unique(c(0, data$times[data$times <= max(scored$time)])))
  risk <- cbind(if (is.null(data$risk)) scored$risk else data$risk, 0)[, match(times, c(data$times, 0)), drop = FALSE]
  call <- with_arguments(
    quote(pec(list(risk), Hist(time, event) ~ 1, scored, times = times, exact = FALSE, reference = FALSE, cens.model = "marginal", verbose = FALSE)),
    list(cause = cause_of(data, arguments))
  )
  fit <- eval(call)
  integrate <- with_arguments(quote(crps(fit)), list(start = arguments$start, times = arguments$end))
  list(call = c(call, integrate), times = data$times, brier = fit$AppErr[[1]][match(data$times, times)], ibs = as.vector(eval(integrate)))
}

competing_concordance <- function(data, arguments) {
  scored <- data$scored
  call <- with_arguments(
    quote(pec::cindex(list(matrix(scored$risk)), Hist(time, event) ~ 1, scored, verbose = FALSE)),
    list(cause = cause_of(data, arguments), eval.times = arguments$tau, tiedPredictionsIn = arguments$tied_predictions_in)
  )
  list(call = call, c_index = eval(call)$AppCindex[[1]])
}
