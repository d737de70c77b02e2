write_curves <- function(path) {
  data <- survival::veteran
  years <- data$time / 365.25
  times <- sort(unique(years))[seq(5, 90, 5)]
  curves <- exp(-outer(200 / data$karno, times))
  outcomes <- data.frame(years, status = data$status)
  saveRDS(cbind(outcomes, `colnames<-`(curves, paste0("S_", times))), path)
  library(prodlim)
  scores <- pec::pec(list(model = curves), Hist(years, status) ~ 1, outcomes, times = times, start = times[1],
                     exact = FALSE, cens.model = "marginal", reference = FALSE, verbose = FALSE)
  list(times = times, printed = as.character(times), scores = scores$AppErr$model)
}
