# Each call to be judged ends with its verdict: agrees, corrected, or words from the reason why it is not covered.
suppressMessages({library(survival); library(prodlim); library(riskRegression); library(pec)})
pdf(NULL)
d <- na.omit(pbc[1:150, c("time", "status", "age", "bili", "sex")])
d$time <- ceiling(d$time / 100)
d$dead <- as.integer(d$status == 2)
d$cause <- factor(d$status, 0:2, c("censored", "transplant", "death"))
cox <- coxph(Surv(time, dead) ~ age + log(bili), d, x = TRUE)
F <- outer(rank(d$bili) / 151, c(0.3, 0.8))
age <- d$age / 100

s <- suppressWarnings(Score(list(cox, "a$b" = F), Surv(time, dead) ~ 1, d, times = c(10, 30), summary = c("ipa", "ibs"), plots = "cal")) # agrees
Score(list(cox, F), Surv(time, dead) ~ 1, d, times = c(30, 10), conf.int = 0.9) # corrected
Score(list(d$bili), Surv(time, dead) ~ 1, d, se.fit = FALSE, verbose = 0) # agrees
causes <- Score(list(F, age), Hist(time, cause, cens.code = "censored") ~ 1, d, times = c(20, 30), cause = "death", plots = "cal") # corrected
Score(list(F), Surv(time, dead) ~ age, d, times = c(10, 30), se.fit = FALSE) # cens.model = "cox"
Score(list(age), dead ~ 1, d) # only times to an event
plotCalibration(s, times = 30, method = "quantile", q = 3, models = "coxph") # agrees
plotCalibration(causes, times = 20, method = "quantile", q = 3, models = "matrix") # agrees
plotCalibration(s, times = 30) # only in groups
calPlot(list(cox), 20, Surv(time, dead) ~ 1, d, method = "quantile", q = 4) # agrees
calPlot(list(cox), 20, Surv(time, dead) ~ 1, d, bars = TRUE, type = "risk", q = 4) # agrees
calPlot(list(F[, 2]), 20, Hist(time, status) ~ 1, d, method = "quantile", q = 4, cause = 2) # agrees

survfit(Surv(time, cause) ~ 1, d) # agrees
survfit(Surv(time, cause) ~ sex, d) # agrees
survfit(Surv(time, cause) ~ 1, d, weights = age) # case weights
aj <- prodlim(Hist(time, status) ~ sex, d) # agrees
prodlim(Surv(time, dead) ~ sex, d) # agrees
prodlim(Hist(time, dead) ~ age, d) # nearest neighbours
p <- pec(list(aj, cbind(0, F)), Hist(time, status) ~ 1, d, times = c(10, 30), exact = FALSE, cause = 2, verbose = FALSE) # agrees
crps(p) # agrees
pec::cindex(list(aj, F), Hist(time, status) ~ 1, d, eval.times = c(10, 30), cause = 2, verbose = FALSE) # agrees
pec::cindex(list(aj), Hist(time, status) ~ 1, d, eval.times = 30, cause = 2, tiedPredictionsIn = FALSE, verbose = FALSE) # corrected
