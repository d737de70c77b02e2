brier <- function(data, arguments) {
  scores <- switch(
    arguments$convention,
    pec = , "pec-cox" = pec_brier(data, arguments),
    randomForestSRC = stump_brier(data),
    stop("R has no convention '", arguments$convention, "'")
  )
  c(scores, list(times = data$times))
}

pec_brier <- function(data, arguments) {
  scored <- without_order(with_plain_names(data$scored))
  is_cox <- arguments$convention == "pec-cox"
  formula <- if (is_cox) formula_for(scored) else Surv(time, event) ~ 1
  # pec wants a column for each point of its final grid, which starts at 0 and ends within follow-up.
  times <- sort(unique(c(0, data$times[data$times <= max(scored$time)])))
  survival <- cbind(data$survival, 1)[, match(times, c(data$times, 0)), drop = FALSE]
  call <- with_arguments(
    bquote(pec(list(survival), .(formula), scored, times = times, exact = FALSE, reference = FALSE, verbose = FALSE)),
    list(cens.model = if (is_cox) "cox" else "marginal")
  )
  fit <- eval(call)
  integrate <- with_arguments(quote(crps(fit)), list(start = arguments$start, times = arguments$end))
  list(call = c(call, integrate), brier = fit$AppErr[[1]][match(data$times, times)], ibs = as.vector(eval(integrate)))
}

# get.brier.survival scores only a forest, so grow a stump and put the given predictions in it.
stump_brier <- function(data) {
  train <- if (is.null(data$train)) data$scored else data$train
  fit <- forest_fit(list(train = cbind(train[c("time", "event")], x = 0)), list(ntree = 1, nodedepth = 0))$fit
  fit$time.interest <- data$times
  fit$survival.oob <- data$survival
  fit$predicted <- fit$predicted.oob <- numeric(nrow(data$survival))
  call <- quote(get.brier.survival(fit))
  scores <- eval(call)
  list(call = call, brier = scores$brier.score[[2]], ibs = scores$crps.std)
}
