# Printing a forest calls this too, so the CRPS that it shows is checked.
recorders[["randomForestSRC::get.brier.survival"]] <- list(force = c("o", "subset"), record = function(call) {
  found <- call$result
  frame <- call$frame
  if (is.null(found)) not_covered("it was given no forest")
  if (frame$pred.no.y) not_covered("its new rows have no outcomes, and R scores them against those of the training rows")
  train <- outcome_frame(frame$yvar)
  y <- outcome_frame(call$given$o$yvar[found$subset, ])
  if (anyNA(train) || anyNA(y)) not_covered("pyimpl does not impute outcomes")
  inputs <- list(y = y, survival = unname(t(found$surv.ensb)), times = found$time, y_train = if (!identical(y, train)) train)
  if (frame$cens.model == "rfsrc") {
    inputs$covariates <- plain_frame(frame$o$xvar[found$subset, , drop = FALSE], text_as_factor = TRUE)
    fitted_on <- plain_frame(frame$o$forest$xvar, text_as_factor = TRUE)
    if (anyNA(inputs$covariates) || anyNA(fitted_on)) not_covered("its forest of censoring leaves out rows with missing values")
    if (!is.null(inputs$y_train) || !identical(inputs$covariates, fitted_on)) inputs[c("y_train", "train_covariates")] <- list(train, fitted_on)
  }
  list(
    inputs = inputs,
    outputs = list(brier = unname(found$brier.score[[2]]), crps = found$crps, crps_std = found$crps.std),
    not_judged = c("each row's own score", "the curves of censoring and of overall survival")
  )
})

recorders[["ipred::sbrier"]] <- list(record = function(call) {
  frame <- call$frame
  if (is.unsorted(frame$btime)) not_covered("its times are out of order, so R's integral means nothing")
  distinct <- !duplicated(frame$btime)
  survival <- t(matrix(as.double(frame$survs), length(frame$btime))[distinct, order(frame$ot), drop = FALSE])
  if (anyNA(survival)) not_covered("some predictions are missing")
  list(
    inputs = list(y = surv_frame(call$given$obj), survival = survival, times = as.double(frame$btime[distinct])),
    outputs = list(score = call$result[[1]])
  )
})
