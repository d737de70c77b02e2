# Printing a forest calls this too, so the CRPS that it shows is checked.
recorders[["randomForestSRC::get.brier.survival"]] <- list(record = function(call) {
  found <- call$result
  frame <- call$frame
  if (is.null(found)) not_covered("it was given no forest")
  if (frame$cens.model != "km") not_covered("pyimpl has no censoring weights from a forest")
  if (frame$pred.no.y) not_covered("its new rows have no outcomes, and R scores them against those of the training rows")
  train <- outcome_frame(frame$yvar)
  y <- outcome_frame(call$given$o$yvar[found$subset, ])
  if (anyNA(train) || anyNA(y)) not_covered("pyimpl does not impute outcomes")
  list(
    inputs = list(y = y, survival = unname(t(found$surv.ensb)), times = found$time, y_train = if (!identical(y, train)) train),
    outputs = list(brier = unname(found$brier.score[[2]]), crps = found$crps, crps_std = found$crps.std),
    not_judged = c("each row's own score", "the curves of censoring and of overall survival")
  )
})
