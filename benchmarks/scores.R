# Each gives the median seconds of a call, and one figure by which to see that both sides did the same work.

timed <- function(work) {
  suppressMessages(for (package in c("survival", "prodlim", "riskRegression", "pec")) library(package, character.only = TRUE))
  pdf(NULL)
  on.exit(dev.off())
  once <- function() {
    started <- Sys.time()
    value <- suppressWarnings(suppressMessages(work()))
    c(as.double(Sys.time() - started, units = "secs"), value)
  }
  runs <- cbind(once())
  if (runs[1] < 0.5) runs <- replicate(3, once())
  list(seconds = median(runs[1, ]), value = runs[2, 1])
}

score <- function(data, risks, times, ...) Score(risks, Hist(time, event) ~ 1, data, times = times, verbose = 0, ...)

time_auc <- function(data, risk, times) {
  timed(function() score(data, list(risk), times, metrics = "auc", null.model = FALSE)$AUC$score$AUC[1])
}

time_score <- function(data, risk, rival, times) {
  timed(function() score(data, list(a = risk, b = rival), times, summary = c("ipa", "ibs"))$Brier$contrasts$se[1])
}

time_incidence <- function(data) timed(function() max(prodlim(Hist(time, event) ~ 1, data)$cuminc[[1]]))

time_brier <- function(data, risk, times) {
  models <- list(cbind(0, risk))
  timed(function() pec(models, Hist(time, event) ~ 1, data, times = times, exact = FALSE, reference = FALSE, verbose = FALSE)$AppErr[[1]][2])
}

time_concordance <- function(data, risk, time) {
  timed(function() pec::cindex(list(matrix(risk)), Hist(time, event) ~ 1, data, eval.times = time, verbose = FALSE)$AppCindex[[1]])
}

time_calibration <- function(data, risk, time, pseudo) {
  timed(function() calPlot(list(matrix(risk)), time, Hist(time, event) ~ 1, data, method = "quantile", pseudo = pseudo, plot = FALSE)$plotFrames[[1]]$Obs[1])
}
