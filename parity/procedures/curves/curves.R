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

survival_interval <- function(data, arguments) {
  call <- with_arguments(
    quote(survfit(Surv(time, event) ~ 1, data = data$scored)),
    list(conf.type = arguments$conf_type, conf.int = arguments$conf_int)
  )
  fit <- eval(call)
  c(list(call = call, times = fit$time, standard_errors = fit$std.err * fit$surv, lower = fit$lower, upper = fit$upper), medians_of(fit))
}

# As they are printed, with a row for each curve.
medians_of <- function(fit) {
  table <- rbind(survival:::survmean(fit, rmean = "none")$matrix)
  at <- match("median", colnames(table))
  list(median = unname(table[, at]), median_limits = if (!is.null(fit$lower)) unname(table[, at + 1:2, drop = FALSE]))
}

logrank_in_full <- function(data, arguments) {
  formula <- if (is.null(data$scored$strata)) Surv(time, event) ~ group else Surv(time, event) ~ group + strata(strata)
  call <- with_arguments(bquote(survdiff(.(formula), data = data$scored)), list(rho = arguments$rho))
  c(list(call = call), logrank_figures(eval(call)))
}

logrank_figures <- function(fit) {
  totals <- lapply(list(observed = fit$obs, expected = fit$exp), function(each) unname(rowSums(cbind(each))))
  # With only one group left to test, R takes the p-value of 0 on no degrees of freedom.
  c(totals, list(variance = unname(fit$var), statistic = fit$chisq, p_value = if (sum(totals$expected > 0) > 1) fit$pvalue))
}
