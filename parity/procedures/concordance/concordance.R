concordance_index <- function(data, arguments) {
  by_convention <- list(
    harrell = survival_concordance, uno = survival_concordance, pec = pec_concordance,
    randomForestSRC = forest_concordance, "randomForestSRC-uno" = forest_concordance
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
