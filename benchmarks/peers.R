suppressPackageStartupMessages({
  library(survival)
  library(randomForestSRC)
  library(pec)
})

timed <- function(work) {
  gc()
  started <- Sys.time()
  value <- work
  list(seconds = as.numeric(Sys.time() - started, units = "secs"), value = value)
}

time_rfsrc <- function(data, ntree) {
  set.seed(1)
  run <- timed(rfsrc(Surv(time, event) ~ ., data, ntree = ntree))
  run$value <- run$value[c("predicted", "chf", "survival", "predicted.oob", "chf.oob", "survival.oob")]
  run
}

time_ranger <- function(data, ntree) {
  timed(ranger::ranger(
    Surv(time, event) ~ ., data, num.trees = ntree, mtry = ceiling(sqrt(ncol(data) - 2)), min.node.size = 29,
    replace = FALSE, time.interest = 150, num.threads = 1, verbose = FALSE, seed = 1
  )$prediction.error)
}

time_concordance <- function(data, convention) {
  timed(switch(
    convention,
    harrell = concordance(Surv(time, event) ~ risk, data, reverse = TRUE)$concordance,
    uno = concordance(Surv(time, event) ~ risk, data, reverse = TRUE, timewt = "n/G2")$concordance,
    randomForestSRC = 1 - get.cindex(data$time, data$event, data$risk),
    "randomForestSRC-uno" = 1 - get.cindex(
      data$time, data$event, data$risk, randomForestSRC:::get.uno.weights.train(data$time, data$event)$weight
    ),
    pec = pec::cindex(list(matrix(-data$risk)), Surv(time, event) ~ 1, data, verbose = FALSE)$AppCindex[[1]]
  ))
}

time_pec <- function(data, survival, times, cens_model) {
  formula <- if (cens_model == "cox") Surv(time, event) ~ risk else Surv(time, event) ~ 1
  timed(as.vector(crps(pec(
    list(survival), formula, data, times = times, exact = FALSE, cens.model = cens_model, reference = FALSE,
    verbose = FALSE
  ))))
}

time_forest_brier <- function(data, survival, times, cens_model = "km") {
  fit <- rfsrc(Surv(time, event) ~ risk, data, ntree = 1, nodedepth = 0)
  fit$time.interest <- times
  fit$survival.oob <- survival
  set.seed(1)
  timed(get.brier.survival(fit, cens.model = cens_model)$crps.std)
}

time_ada <- function(data, boosting, control) {
  library(ada)
  set.seed(1)
  timed(do.call(ada, c(list(y ~ ., data, control = do.call(rpart.control, control)), boosting))$model$alpha)
}

time_tree <- function(data) {
  library(tree)
  set.seed(1)
  timed(cv.tree(tree(y ~ ., data, model = TRUE), FUN = prune.misclass)$dev)
}

time_cox <- function(data, new_rows, times) {
  fastest <- function(work) min(replicate(if (nrow(data) > 10000) 2 else 5, timed(work())$seconds))
  fit_once <- function() coxph(Surv(time, event) ~ ., data, x = TRUE)
  fit <- fit_once()
  curves <- fastest(function() predictSurvProb(fit, data[seq_len(new_rows), ], as.vector(times)))
  list(fit = fastest(fit_once), curves = curves, coefficients = unname(coef(fit)))
}
