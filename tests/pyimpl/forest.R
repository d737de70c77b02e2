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
