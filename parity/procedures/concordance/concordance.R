concordance_index <- function(data, arguments) {
  by_convention <- list(
    harrell = survival_concordance, uno = survival_concordance, pec = pec_concordance,
    randomForestSRC = forest_concordance, "randomForestSRC-uno" = forest_concordance,
    Hmisc = hmisc_concordance, ranger = ranger_concordance
  )
  if (!arguments$convention %in% names(by_convention)) stop("R has no convention '", arguments$convention, "'")
  by_convention[[arguments$convention]](data$scored, data$train, arguments)
}

survival_concordance <- function(scored, train, arguments) {
  is_uno <- arguments$convention == "uno"
  call <- with_arguments(
    quote(concordance(Surv(time, event) ~ risk, data = scored, reverse = TRUE)),
    list(timewt = if (is_uno) "n/G2", ymax = arguments$tau)
  )
  fit <- eval(call)
  list(call = call, pairs = if (!is_uno) fit$count[c("concordant", "discordant", "tied.x")], c_index = fit$concordance)
}

forest_concordance <- function(scored, train, arguments) {
  call <- quote(get.cindex(scored$time, scored$event, scored$risk))
  weights <- NULL
  if (arguments$convention == "randomForestSRC-uno") {
    # The weights that rfsrc and its predict use for err.rate.
    fitted_on <- if (is.null(train)) scored else train
    fit <- randomForestSRC:::get.uno.weights.train(fitted_on$time, fitted_on$event)$fit
    weights <- randomForestSRC:::get.uno.weights.test(scored$time, fit)
    call$weight <- quote(weights)
  }
  c_index <- 1 - eval(call)
  list(call = call, weights = if (!is.null(weights)) replace(weights, is.na(scored$risk), NA), c_index = c_index)
}

pec_concordance <- function(scored, train, arguments) {
  call <- with_arguments(
    quote(pec::cindex(list(matrix(-scored$risk)), Surv(time, event) ~ 1, scored, verbose = FALSE)),
    list(
      cens.model = if (identical(arguments$weight, "none")) "none" else "marginal", eval.times = arguments$tau,
      tiedPredictionsIn = arguments$tied_predictions_in, tiedOutcomeIn = arguments$tied_outcome_in,
      tiedMatchIn = arguments$tied_match_in
    )
  )
  list(call = call, c_index = eval(call)$AppCindex[[1]])
}

concordance_in_full <- function(data, arguments) {
  scored <- data$scored
  formula <- if (is.null(scored$strata)) Surv(time, event) ~ risk else Surv(time, event) ~ risk + strata(strata)
  is_uno <- arguments$convention == "uno"
  call <- with_arguments(
    bquote(concordance(.(formula), data = scored, reverse = TRUE)),
    list(weights = if (!is.null(scored$weights)) quote(weights), timewt = if (is_uno) "n/G2", ymax = arguments$tau)
  )
  # R cannot add up the counts of several strata unless it is asked to keep them.
  if (is_uno && !is.null(scored$strata)) call$keepstrata <- TRUE
  fit <- eval(call)
  pairs <- if (!is_uno && is.null(scored$weights)) colSums(matrix(fit$count, ncol = 5))[1:3]
  list(call = call, pairs = pairs, c_index = fit$concordance, standard_error = sqrt(fit$var))
}

hmisc_concordance <- function(scored, train, arguments) {
  outx <- if (identical(arguments$tied_predictions_in, FALSE)) TRUE
  call <- with_arguments(quote(Hmisc::rcorr.cens(-scored$risk, Surv(scored$time, scored$event))), list(outx = outx))
  found <- eval(call)
  list(call = call, c_index = found[["C Index"]], variance = (found[["S.D."]] / 2)^2)
}

# ranger scores only its own forest. So one tree is grown on made-up rows, with a leaf for each distinct risk, whose
# hazards rank as the risks do. The scored rows are out of its bag.
ranger_concordance <- function(scored, train, arguments) {
  scored <- scored[!is.na(scored$risk), ]
  level <- match(scored$risk, sort(unique(scored$risk)))
  n_levels <- max(level, 2)
  if (n_levels > 5000) stop("ranger's C-index can be had for at most 5,000 distinct risks")
  rows <- data.frame(time = c(scored$time, n_levels:1), event = c(scored$event, rep(1, n_levels)), level = c(level, 1:n_levels))
  in_bag <- list(rep(0:1, c(nrow(scored), n_levels)))
  call <- quote(ranger::ranger(
    Surv(time, event) ~ level, rows,
    num.trees = 1, inbag = in_bag, splitrule = "extratrees", min.node.size = 1, min.bucket = 1, num.threads = 1, verbose = FALSE
  ))
  fit <- eval(call)
  stopifnot(identical(rank(rowSums(fit$chf)[seq_along(level)]), rank(level)))
  list(call = call, c_index = 1 - fit$prediction.error)
}
