# A comment after a call gives its verdict: "agrees", "corrected" if a defect of R's changes it, or part of the reason
# why it is not covered.
suppressMessages({library(survival); library(randomForestSRC); library(pec); library(prodlim)})
foreach::registerDoSEQ()
set.seed(4)
d <- data.frame(a = rnorm(80), b = round(runif(80), 1), g = factor(sample(c("u", "v", "w"), 80, TRUE)), w = runif(80))
d$days <- ceiling(20 * rexp(80, exp(d$a / 2)))
d$dead <- rbinom(80, 1, 0.7)
holed <- transform(d, a = replace(a, 1:5, NA), g = replace(g, 6, NA))
near <- transform(d, days = days + 1e-10 * (1:80 %% 2))
S <- Surv(days, dead) ~ 1
cox <- coxph(Surv(days, dead) ~ a + g, d, x = TRUE)

x <- concordance(Surv(days, dead) ~ b, d) # agrees
x <- concordance(Surv(days, dead) ~ a, holed, subset = sample(80, 60), rev = TRUE, ymax = 20) # agrees
x <- concordance(Surv(days, dead) ~ a + b, d, timewt = "n/", ymax = 20, influence = 1) # agrees
x <- concordance(Surv(days, dead) ~ a + b, near, reverse = TRUE) # agrees
x <- concordancefit(Surv(near$days, near$dead), d$b, timefix = FALSE, std.err = FALSE) # agrees
x <- concordance(cox) # agrees
x <- concordance(cox, newdata = d[1:40, ]) # agrees
x <- concordance(glm(dead ~ a, binomial, d)) # agrees
x <- concordance(Surv(days, dead) ~ a + strata(g), d) # agrees
x <- concordance(Surv(days, dead) ~ a, d, weights = w) # agrees
x <- concordance(Surv(days, dead) ~ a, d, timewt = "S") # agrees
x <- concordance(Surv(days, dead) ~ b + strata(g), d, weights = w, timewt = "S/G") # agrees
x <- concordance(Surv(days, dead) ~ a, d, timewt = "I") # time weight I
stratified <- coxph(Surv(days, dead) ~ a + b + strata(g), d, weights = w)
x <- concordance(stratified) # agrees
x <- concordance(Surv(days, dead) ~ a + strata(1:80 %% 12), d, ymax = 20) # corrected
x <- concordance(Surv(days, dead) ~ a + strata(1:80 %% 12), d, ymax = 20, keepstrata = 30) # agrees
x <- concordance(days ~ a + strata(1:80 %% 12), d, cluster = g) # agrees
x <- Hmisc::rcorr.cens(holed$a, Surv(d$days, d$dead)) # agrees
x <- Hmisc::rcorr.cens(d$b, d$dead, outx = TRUE) # agrees
x <- ranger::ranger(Surv(days, dead) ~ a + b, d, num.trees = 30, num.threads = 1) # corrected
x <- ranger::ranger(a ~ b, d, num.trees = 2, num.threads = 1) # nothing of ranger
curves <- lapply(exp(d$a) / 20, function(rate) structure(list(time = 1:50, surv = exp(-rate * 1:50)), class = "survfit"))
x <- ipred::sbrier(Surv(d$days, d$dead), curves) # agrees
x <- ipred::sbrier(Surv(d$days, d$dead), d$w, 10) # agrees
x <- concordance(Surv(days, dead) ~ a, d, ymin = 5) # ymin
x <- concordance(Surv(days / 2, days, dead) ~ a, d) # delayed entry
x <- concordancefit(Surv(cbind(d$days, d$dead)), d$a) # malformed
x <- get.cindex(d$days, d$dead == 1, holed$a) # agrees
x <- get.cindex(d$days, d$dead, d$a, weight = d$w) # weight
x <- get.cindex(d$days, d$dead + 1, cbind(d$a, d$b)) # competing risks

x <- survfit(S, near) # agrees
x <- survfit(Surv(days, dead) ~ g + I(a > 0), holed, subset = b > 0.1, conf.t = "plain") # agrees
x <- survfit(Surv(days, dead) ~ g, near, stype = 2) # agrees
x <- survfit(S, d, ty = "fl") # agrees
x <- survfit(S, d, ctype = 2) # ties
x <- survfit(S, d, start = 5) # start.time
x <- survfit(S, d, weights = w) # case weights
x <- survfit(S, near, timefix = FALSE) # agrees
x <- survfit(S, d, conf.type = "none") # agrees
x <- survfit(S, d, conf.lower = "peto") # agrees
x <- survfit(S, d, robust = TRUE) # agrees
x <- survfit(S, d, se.fit = FALSE) # agrees
x <- survfit(Surv(days, dead) ~ g, d, conf.type = "log-log", conf.int = 0.8) # agrees
x <- survfit(Surv(days, g) ~ 1, d) # agrees
x <- survdiff(Surv(days, dead) ~ g, holed, subset = b > 0.1) # agrees
x <- survdiff(Surv(days, dead) ~ g, d, rho = 1) # agrees
x <- survdiff(Surv(days, dead) ~ g + strata(a > 0), d) # agrees

forest <- rfsrc(Surv(days, dead) ~ a + b + g, d, ntree = 4, nodesize = 5) # agrees
x <- get.brier.survival(forest) # agrees
x <- get.brier.survival(forest, subset = 41:80) # corrected
new <- predict(forest, d[80:31, ]) # agrees
x <- get.brier.survival(new) # corrected
x <- get.brier.survival(forest, cens.model = "rf") # agrees
x <- get.brier.survival(new, cens.model = "rfsrc") # corrected
given <- predictSurvProb(forest, d, c(0, 5, 20)) # agrees
x <- predictSurvProb(given, d, c(0, 5, 20)) # agrees

predictSurvProb.own <- function(object, newdata, times, ...) exp(-outer(exp(newdata$b) / 30, times))
own <- structure(list(), class = "own")
models <- list(`Cox $1` = cox, forest = forest, own = own)
x <- cindex(models, S, d, eval.times = c(20, 5, 1000), verbose = FALSE) # agrees
x <- cindex(list(matrix(d$b)), S, d, cens.model = "none", tiedOutcomeIn = FALSE, tiedMatchIn = 0) # agrees
x <- cindex(models, S, d, eval.times = c(5, 20), pred.times = 10, tiedPredictionsIn = FALSE) # agrees
x <- cindex(cox, Surv(days, dead) ~ a, d, cens.model = "cox") # censoring weights
x <- cindex(cox, S, d, splitMethod = "bootcv", B = 2, verbose = FALSE) # corrected

plain <- pec(models, S, d, verbose = FALSE) # agrees
x <- pec(models, Surv(days, dead) ~ a + g, d[1:60, ], times = c(5, 9.5), verbose = FALSE) # agrees
x <- pec(list(given), S, near, times = c(5, 20), exact = FALSE, verbose = FALSE) # agrees
x <- pec(own, S, d, times = c(5, 1000), maxtime = 1000, exact = FALSE, ref = FALSE, verbose = FALSE) # agrees
x <- pec(own, Surv(days, dead) ~ a, transform(d, days = days - 1), verbose = FALSE) # corrected
early <- transform(d, days = replace(days, 1:4, c(0, 0, 0.5, 0.7)), dead = replace(dead, 1:4, c(0, 1, 1, 1)))
x <- pec(own, Surv(days, dead) ~ a, early, verbose = FALSE) # corrected
x <- pec(own, Surv(days, dead) ~ a, transform(early, dead = days > 0), verbose = FALSE) # corrected
x <- pec(own, Surv(days, dead) ~ a * b, d, verbose = FALSE) # interactions
x <- pec(own, S, d, cens.model = "none", verbose = FALSE) # censoring weights
x <- pec(own, S, d, start = 5, verbose = FALSE) # out of order
x <- crps(plain) # agrees
x <- ibs(plain, models = c("own", "forest"), times = c(0, 10, 20.5)) # agrees
x <- crps(plain, start = 2.5, times = 30) # corrected

x <- pec(forest, S, d, splitMethod = "cv3", B = 2, ref = FALSE, verbose = FALSE) # agrees
boot <- pec(forest, Surv(days, dead) ~ a, d, splitMethod = "boot632+", B = 3, times = 1:20, exact = FALSE, verbose = FALSE) # agrees
x <- crps(boot, times = c(10, 20)) # agrees
x <- pec(forest, S, d[sample(80), ], splitMethod = "bootcv", B = 4, M = 40, verbose = FALSE) # corrected
km <- prodlim(Hist(days, dead) ~ 1, d)
x <- pec(km, S, d, splitMethod = "loocv", times = 1:20, exact = FALSE, verbose = FALSE) # agrees
x <- pec(forest, S, d, splitMethod = "cv2", times = sample(20, 3), verbose = FALSE) # drew random numbers in the midst
x <- pec(forest, S, d, splitMethod = "bootcv", B = 1, slaveseed = 1, verbose = FALSE) # slaveseed
size <- 5
changed <- rfsrc(Surv(days, dead) ~ a + b, d, ntree = 2, nodesize = size) # agrees
size <- 9
x <- pec(changed, S, d, splitMethod = "cv2", verbose = FALSE) # other settings
