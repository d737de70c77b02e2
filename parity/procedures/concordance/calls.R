# Every form of survival's concordance comes to this function, that of a Cox fit too.
recorders[["survival::concordancefit"]] <- list(record = function(call) {
  found <- call$result
  frame <- call$frame
  if (is.null(found)) not_covered("R gave no result, because of missing values")
  if (frame$timewt == "I") not_covered("pyimpl has no concordance with the time weight I")
  refuse_given(call, "ymin")
  is_surv <- inherits(call$given$y, "Surv")
  is_plain <- frame$timewt == "n"
  is_weighted <- any(frame$weights != 1)
  n_strata <- length(unique(call$given$strata))
  # R lays many strata end to end in time, and has then overwritten y.
  is_end_to_end <- n_strata > 1 && frame$nstrat == 1
  y <- if (is_surv) call$given$y else if (is_end_to_end) survival::Surv(as.numeric(call$given$y)) else frame$y
  scores <- matrix(as.double(as.matrix(call$given$x)), frame$n)
  is_several <- ncol(scores) > 1
  if (is_several && n_strata > 1) not_covered("R mixes up the counts of several scores within strata")
  counts <- matrix(found$count, ncol = 5)[, 1:3, drop = FALSE]
  if (is_weighted && any(counts != 0) && sum(abs(counts)) < 1e-14 * sum(frame$weights^2)) {
    not_covered("no pair of rows is comparable, so R's figure is only what rounding left in its sums of weights")
  }
  has_counts <- is_plain && !is_weighted
  has_errors <- !is.null(found$var) && !length(call$given$cluster)
  list(
    inputs = list(
      y = surv_frame(y), risk = if (is_several) scores else scores[, 1],
      strata = if (n_strata > 1) plain_column(as.factor(call$given$strata)), weights = if (is_weighted) as.vector(frame$weights)
    ),
    arguments = list(
      convention = if (is_plain) "harrell" else "uno", reverse = as.logical(frame$reverse), tau = frame$ymax,
      weight = if (frame$timewt == "S") "G(T-)", time_ties = if (!(is_surv && frame$timefix)) "exact",
      has_defect = is_end_to_end && !is.null(frame$ymax)
    ),
    outputs = list(
      pairs = if (has_counts) (if (is_several) counts else t(colSums(counts))), c_index = unname(found$concordance),
      standard_error = if (has_errors) sqrt(unname(diag(as.matrix(found$var))))
    ),
    not_judged = c(
      if (has_counts) "the counts of pairs tied in time" else "the weighted counts of pairs",
      if (has_counts && !is_several && nrow(counts) > 1) "each stratum's own counts",
      if (!has_errors && !is.null(found$var)) "the standard error with clusters", if (has_errors && is_several) "the covariances of the scores",
      intersect(c("dfbeta", "influence", "ranks"), names(found))
    )
  )
})

recorders[["Hmisc::rcorr.cens"]] <- list(record = function(call) {
  frame <- call$frame
  if (any(frame$y < 0)) not_covered("pyimpl takes only times, and its outcome has negative values")
  found <- call$result
  list(
    inputs = list(y = outcome_frame(list(as.vector(frame$y), as.vector(frame$event))), risk = -as.vector(frame$x)),
    arguments = list(tied_predictions_in = if (frame$outx) FALSE),
    outputs = list(relevant_pairs = found[["Relevant Pairs"]], c_index = found[["C Index"]], Dxy = found[["Dxy"]], variance = (found[["S.D."]] / 2)^2),
    not_judged = "the counts of concordant and uncertain pairs"
  )
})

recorders[["ranger::ranger"]] <- list(record = function(call) {
  fit <- call$result
  if (fit$treetype != "Survival" || !length(fit$chf)) not_covered("pyimpl has nothing of ranger but the error of a survival forest")
  # In ranger's order and precision, since the last bit decides which rows tie. A row that was never out of bag has 0.
  risk <- Reduce(`+`, asplit(fit$chf, 2))
  if (any(risk == 0, na.rm = TRUE)) not_covered("a row with no hazard cannot be told from one that was never out of bag")
  list(
    inputs = list(y = outcome_frame(list(call$frame$y[, 1], call$frame$y[, 2])), risk = as.vector(risk)),
    outputs = list(error = fit$prediction.error), not_judged = "the forest itself, whose predictions were taken from R"
  )
})

recorders[["randomForestSRC::get.cindex"]] <- list(record = function(call) {
  frame <- call$frame
  if (frame$isCR) not_covered("pyimpl has no concordance for competing risks, which is how R reads a status above 1")
  refuse_given(call, "weight", "fast")
  y <- plain_frame(list(time = as.double(frame$time), event = as.double(frame$censoring)))
  list(inputs = list(y = y, risk = as.double(frame$predicted)), outputs = list(error = call$result))
})
