# The rest of the R side of metrics.py. Each is timed by R's quickest way in, with its outcome already made.
time_further <- function(data, work, survival = NULL, times = NULL) {
  y <- Surv(data$time, data$event)
  curves <- if (work == "sbrier") apply(survival, 1, function(row) structure(list(time = times, surv = row), class = "survfit"), simplify = FALSE)
  timed(switch(
    work,
    hmisc = Hmisc::rcorr.cens(-data$risk, y)[[1]],
    error = sqrt(concordancefit(y, data$risk)$var),
    error_within = sqrt(concordancefit(y, data$risk, data$site, data$weight)$var),
    limit = survfit(y ~ 1, conf.type = "log-log")$lower[11],
    logrank = survdiff(y ~ group + strata(site), data)$chisq,
    sbrier = ipred::sbrier(y, curves, times)[[1]]
  ))
}
