# The out-of-bag error with each row's own Uno weight, from survival's curve and randomForestSRC's gate and C.
aligned_error <- function(data, ntree, seed) {
  library(randomForestSRC)
  set.seed(seed)
  fit <- rfsrc(Surv(time, event) ~ ., data, ntree = ntree)
  # The times are whole numbers, so these shifts only put events before the censorings tied with them.
  censoring <- survival::survfit(survival::Surv(time + 0.5 * (1 - event), 1 - event) ~ 1, data)
  g <- stepfun(censoring$time, c(1, censoring$surv))(data$time - 0.25)
  kept <- g >= randomForestSRC:::uno_choose_gmin_auto(g[data$event == 1])$gmin
  get.cindex(data$time, data$event, fit$predicted.oob, ifelse(kept, 1 / g^2, 2^-52))
}

# Two forests with a prediction between them, all on one stream.
script <- function(data) {
  library(randomForestSRC)
  set.seed(3)
  rows <- sample(nrow(data), 100)
  first <- rfsrc(Surv(time, event) ~ ., data[rows, ], ntree = 5)
  list(predict(first, data[-rows, ])$predicted, rfsrc(Surv(time, event) ~ ., data, ntree = 5)$predicted.oob, runif(1))
}

chosen_importance <- function(data, names) {
  library(randomForestSRC)
  set.seed(3)
  fit <- rfsrc(Surv(time, event) ~ ., data, ntree = 12, use.uno = FALSE)
  unname(vimp(fit, unlist(names), importance = "permute", block.size = 4)$importance)
}

rfsrc_arguments <- function() setdiff(names(formals(randomForestSRC::rfsrc)), "...")

weighted_c <- function(data) {
  survival::concordance(survival::Surv(time, event) ~ risk, data, weights = weight, reverse = TRUE)$concordance
}

imputed_outcomes <- function(train, test, nimpute) {
  library(randomForestSRC)
  fit <- rfsrc(Surv(time, event) ~ ., train,
    ntree = 12, nodesize = 3, na.action = "na.impute", nimpute = nimpute, block.size = 2, use.uno = FALSE, seed = -1
  )
  new <- predict(fit, test, na.action = "na.impute", seed = -2)
  filled <- function(result) {
    if (length(result$imputed.indv)) result$yvar[result$imputed.indv, ] <- result$imputed.data[1:2]
    as.matrix(result$yvar)
  }
  list(
    outcome = filled(fit), errors = fit$err.rate[seq(2, 12, 2)], survival = fit$survival.oob,
    importance = vimp(fit, importance = "permute", block.size = 5, seed = -3)$importance,
    new_outcome = filled(new), predicted = new$predicted, new_error = new$err.rate[12]
  )
}

selected_by_depth <- function(data, settings) {
  library(randomForestSRC)
  lapply(seq_len(nrow(settings)), function(k) {
    own <- settings[k, ]
    columns <- c(seq_len(own$p), ncol(data))
    fit <- rfsrc(y ~ ., data[columns], ntree = own$ntree, nodedepth = own$nodedepth, splitrule = "random", seed = -k)
    usual <- max.subtree(fit)
    list(
      thresholds = c(usual$threshold, max.subtree(fit, conservative = TRUE)$threshold, usual$threshold.1se),
      selected = match(usual$topvars, names(data))
    )
  })
}

concordance_errors <- function(time, status, risks, ...) randomForestSRC::get.cindex(time, status, risks, ...)
