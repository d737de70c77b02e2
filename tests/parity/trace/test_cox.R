# A comment after a call gives its verdict, as in test_scores.R.
suppressMessages({library(survival); library(randomForestSRC); library(pec); library(rms)})
foreach::registerDoSEQ()
set.seed(2)
d <- data.frame(a = rnorm(90), b = round(runif(90), 1), g = factor(sample(c("u", "v", "w"), 90, TRUE)), w = runif(90), id = 1:45)
d <- transform(d, days = ceiling(20 * rexp(90, exp(a / 2))), dead = rbinom(90, 1, 0.7), text = c("p", "q"), grade = ordered(id %% 3))
d$`odd name` <- d$b
holed <- transform(d, a = replace(a, 1:5, NA), g = replace(g, 6, NA))
S <- Surv(days, dead) ~ 1

plain <- coxph(Surv(days, dead) ~ a + log(b + 1) + g + text + grade + I(w > 0.5), d, x = TRUE) # agrees
crossed <- coxph(Surv(days, dead) ~ a * g + splines::ns(w, 2), holed, subset = b > 0.1, ties = "breslow", na.action = na.exclude) # agrees
within <- coxph(Surv(days, dead) ~ a + `odd name` + strata(g) + strata(text), d, x = TRUE) # agrees
by_stratum <- coxph(Surv(days, dead) ~ a * strata(g), d) # agrees
weighted <- coxph(Surv(days, dead) ~ a + I(2 * a) + cluster(id), d, weights = w, eps = 1e-5) # agrees
infinite <- coxph(Surv(days, dead) ~ a + I(dead == 0 & b > 0.5), d, nocenter = NULL) # agrees
x <- coxph(Surv(days, dead) ~ C(g, sum) + I(a * 1e7), d) # corrected
x <- coxph(Surv(days, dead) ~ a + offset(b), d) # offset
x <- coxph(Surv(days, dead) ~ pspline(a), d) # penalised
x <- coxph(Surv(days, dead) ~ a, d, ties = "exact") # exact rule
x <- coxph(Surv(days / 2, days, dead) ~ a, d) # delayed entry
x <- coxph(Surv(days, dead) ~ I(-days), d) # did not converge

x <- predict(plain, holed, type = "risk", se.fit = TRUE) # agrees
x <- predict(plain, d[1:9, ], type = "survival") # agrees
x <- predict(crossed) # agrees
x <- predict(crossed, holed, reference = "zero") # agrees
x <- predict(within) # agrees
x <- predict(within, d[1:9, ], type = "expected") # agrees
x <- predict(weighted, d) # agrees
x <- predict(plain, type = "terms") # term by term
x <- survfit(plain, holed[4:9, ], conf.int = 0.9) # agrees
x <- survfit(crossed, d[7, ], censor = FALSE, conf.type = "log-log") # agrees
x <- survfit(within, conf.type = "logit") # agrees
x <- survfit(within, d[1:4, ]) # agrees
x <- survfit(by_stratum, d[1:4, ]) # agrees
x <- survfit(weighted, d[1:2, ]) # agrees
x <- survfit(infinite, d[1:2, ]) # agrees
x <- survfit(within, d[1:2, c("a", "odd name")]) # lack the stratum
one_stratum <- coxph(Surv(days, dead) ~ a + strata(g), d) # agrees
x <- survfit(one_stratum, data.frame(a = 0:1)) # agrees
x <- survfit(plain, stype = 1) # own rule for ties
x <- basehaz(within, centered = FALSE) # agrees
x <- basehaz(plain, d[1:2, ]) # agrees
x <- cox.zph(plain) # agrees
x <- cox.zph(crossed, "rank", global = FALSE) # agrees
x <- cox.zph(within, "log", terms = FALSE) # agrees
x <- predictSurvProb(plain, d, c(20, 5)) # agrees
x <- riskRegression::predictRisk(plain, d, 5) # agrees
x <- predictSurvProb(within, d, c(5, 600)) # corrected

harrell <- cph(Surv(days, dead) ~ rcs(a, 3) + g + strat(text), holed, surv = TRUE) # agrees
x <- predictSurvProb(harrell, d, c(5, 20)) # agrees
linear <- cph(Surv(days, dead) ~ a + g, d, surv = TRUE) # agrees
forest <- rfsrc(Surv(days, dead) ~ a + b, d, ntree = 3) # agrees
models <- list(forest = forest, cox = plain, cph = linear, again = forest)
boot <- pec(models, S, d[1:80, ], splitMethod = "boot632plus", B = 2, ipcw.refit = TRUE, times = 1:20, exact = FALSE, verbose = FALSE) # agrees
x <- R2(boot, times = c(0, 5.5, 20)) # agrees
x <- pec(within, S, d, splitMethod = "cv5", verbose = FALSE) # corrected
x <- cindex(models, S, d, splitMethod = "boot632", B = 2, eval.times = c(5, 20), verbose = FALSE) # corrected
x <- cindex(plain, S, d, splitMethod = "bootcv", B = 1, eval.times = c(5, 20), pred.times = 5, verbose = FALSE) # stray memory
halved <- coxph(Surv(days, dead) ~ I(a > median(a)), d, x = TRUE) # agrees
x <- pec(halved, S, d, splitMethod = "cv3", verbose = FALSE) # which rows are resampled
x <- pec(harrell, S, d, splitMethod = "cv3", verbose = FALSE) # other settings or columns
