brier <- function(data, arguments) {
  scores <- switch(
    arguments$convention,
    pec = , "pec-cox" = pec_brier(data, arguments),
    randomForestSRC = stump_brier(data, arguments),
    ipred = ipred_brier(data),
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
stump_brier <- function(data, arguments) {
  train <- if (is.null(data$train)) data$scored else data$train
  start <- .Random.seed
  fit <- forest_fit(list(train = cbind(train[c("time", "event")], x = 0)), list(ntree = 1, nodedepth = 0))$fit
  fit$time.interest <- data$times
  fit$survival.oob <- data$survival
  fit$predicted <- fit$predicted.oob <- numeric(nrow(data$survival))
  call <- quote(get.brier.survival(fit))
  if (identical(arguments$censoring, "forest")) {
    covariates <- function(frame) with_plain_names(frame)[!names(frame) %in% c("time", "event")]
    fit$forest$xvar <- covariates(train)
    fit$xvar <- covariates(data$scored)
    call$cens.model <- "rfsrc"
    assign(".Random.seed", start, globalenv())
  }
  scores <- eval(call)
  list(call = call, brier = scores$brier.score[[2]], ibs = scores$crps.std)
}

ipred_brier <- function(data) {
  y <- Surv(data$scored$time, data$scored$event)
  # It fails at one time after the follow-up, where the score is that of the last observed time.
  at <- pmin(data$times, max(data$scored$time))
  brier <- vapply(seq_along(at), function(k) ipred::sbrier(y, data$survival[, k], at[k])[[1]], 0)
  # It takes curves only as survfit objects, and two times for a range.
  curves <- apply(data$survival, 1, function(row) structure(list(time = data$times, surv = row), class = "survfit"), simplify = FALSE)
  times <- sort(c(data$times, if (length(at) == 2) data$times[1]))
  call <- quote(ipred::sbrier(y, curves, times))
  list(call = call, brier = brier, ibs = eval(call)[[1]])
}
