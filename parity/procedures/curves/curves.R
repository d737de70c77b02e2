survival_curves <- function(data, arguments) {
  call <- quote(survfit(Surv(time, event) ~ 1, data = data$scored))
  fit <- eval(call)
  list(
    call = call, times = fit$time, at_risk = fit$n.risk, events = fit$n.event,
    kaplan_meier = fit$surv, nelson_aalen = fit$cumhaz
  )
}

logrank <- function(data, arguments) {
  call <- quote(survdiff(Surv(time, event) ~ group, data = data$scored))
  fit <- eval(call)
  list(call = call, observed = fit$obs, expected = fit$exp, variance = fit$var, statistic = fit$chisq)
}
