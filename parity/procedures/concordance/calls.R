# Every form of survival's concordance comes to this function.
recorders[["survival::concordancefit"]] <- list(record = function(call) {
  found <- call$result
  frame <- call$frame
  if (is.null(found)) not_covered("R gave no result, because of missing values")
  if (length(unique(call$given$strata)) > 1) not_covered("pyimpl has no concordance within strata")
  if (any(frame$weights != 1)) not_covered("pyimpl has no concordance with case weights")
  if (!frame$timewt %in% c("n", "n/G2")) not_covered(sprintf("pyimpl has no concordance with the time weight %s", frame$timewt))
  refuse_given(call, "ymin")
  is_surv <- inherits(call$given$y, "Surv")
  is_plain <- frame$timewt == "n"
  scores <- matrix(as.double(as.matrix(call$given$x)), frame$n)
  list(
    inputs = list(y = surv_frame(if (is_surv) call$given$y else frame$y), risk = if (ncol(scores) > 1) scores else scores[, 1]),
    arguments = list(
      convention = if (is_plain) "harrell" else "uno", reverse = as.logical(frame$reverse), tau = frame$ymax,
      time_ties = if (!(is_surv && frame$timefix)) "exact"
    ),
    outputs = list(pairs = if (is_plain) matrix(found$count, ncol = 5)[, 1:3, drop = FALSE], c_index = unname(found$concordance)),
    not_judged = c(
      if (is_plain) "the counts of pairs tied in time" else "the weighted counts of pairs", if (!is.null(found$var)) "the standard error",
      intersect(c("dfbeta", "influence", "ranks"), names(found))
    )
  )
})

recorders[["randomForestSRC::get.cindex"]] <- list(record = function(call) {
  frame <- call$frame
  if (frame$isCR) not_covered("pyimpl has no concordance for competing risks, which is how R reads a status above 1")
  refuse_given(call, "weight", "fast")
  y <- plain_frame(list(time = as.double(frame$time), event = as.double(frame$censoring)))
  list(inputs = list(y = y, risk = as.double(frame$predicted)), outputs = list(error = call$result))
})
