# In the order of the rows that Score has sorted. `event` is a cause's place among the states, or 0.
sorted_causes <- function(rows, states, is_competing) {
  event <- rows$riskRegression_status * if (is_competing) rows$riskRegression_event else 1
  if (length(unique(event[event > 0])) < length(states)) not_covered("one of its causes has no event")
  plain_frame(list(time = as.double(rows$riskRegression_time), event = as.integer(event)))
}

is_given_as_numbers <- function(model) inherits(model, c("integer", "numeric", "matrix"))

refuse_scores <- function(frame) {
  if (!frame$response.type %in% c("survival", "competing.risks")) not_covered("pyimpl scores only times to an event in this way")
  if (frame$split.method$internal.name != "noplan") not_covered("pyimpl does not resample these scores")
  if (!frame$cens.model %in% c("KaplanMeier", "none")) not_covered(sprintf("pyimpl's AUC and standard errors do not take the censoring weights of cens.model = \"%s\"", frame$cens.model))
  if (!is.null(frame$data$riskRegression_entry)) not_covered("pyimpl scores only right-censored times with no delayed entry")
  if (anyDuplicated(frame$times)) not_covered("one of its times is listed twice")
  if (!is.numeric(frame$DT$risk) || anyNA(frame$DT$risk)) not_covered("some predictions are missing, or are not numbers")
  if (any(names(frame$object) == "Null model")) not_covered("a model has the name that is kept for the null model")
}

# The places of the sorted times among those that the script gave, which are those of a matrix's columns.
given_order <- function(call) {
  given <- as.double(unique(call$given$times))
  if (!isTRUE(call$frame$use.event.times)) order(given[given <= call$frame$maxtime])
}

recorders[["riskRegression::Score.list"]] <- list(record = function(call) {
  frame <- call$frame
  refuse_scores(frame)
  is_competing <- frame$response.type == "competing.risks"
  in_script_order <- order(frame$neworder)
  predicted <- as.data.frame(frame$DT)[c("model", "times", "riskRegression_ID", "risk")]
  predicted <- predicted[order(predicted$model, predicted$times, predicted$riskRegression_ID), ]
  is_vector <- vapply(frame$object, function(model) is_given_as_numbers(model) && NCOL(model) == 1, NA)
  risks <- lapply(names(frame$object), function(name) {
    matrix(as.double(predicted$risk[predicted$model == name]), frame$N)[in_script_order, if (is_vector[[name]]) 1 else TRUE]
  })
  is_off_scale <- "Brier" %in% frame$metrics && max(abs(unlist(risks) - 0.5)) > 0.5 + 1e-9
  metrics <- setdiff(intersect(c("AUC", "Brier"), frame$metrics), if (is_off_scale) "Brier")
  if (!length(metrics)) not_covered(if (is_off_scale) "some of its predictions are not probabilities" else "it asks for neither the AUC nor the Brier score")
  has_own_contrasts <- !is.logical(frame$contrasts) && length(frame$dolist) > 0
  outputs <- score_outputs(call$result)
  left_out <- c(if (is_off_scale) "^(brier|ipa)", if (has_own_contrasts) "_contrasts")
  if (length(left_out)) outputs <- outputs[!grepl(paste(left_out, collapse = "|"), names(outputs))]
  is_matrix <- vapply(frame$object, is_given_as_numbers, NA) & !is_vector
  columns <- given_order(call)
  extras <- intersect(c("cutpoints", "vcov", "iid.decomp", "residuals"), c(names(call$result$AUC), names(call$result$Brier)))
  extras <- c(setdiff(c(frame$summary, frame$plots), "IPA"), extras)
  list(
    inputs = c(
      list(y = sorted_causes(frame$data, frame$states, is_competing)[in_script_order, ], times = as.double(frame$times)),
      setNames(risks, paste0("risk_", seq_along(risks)))
    ),
    arguments = list(
      models = as.list(names(frame$object)), columns = if (is.unsorted(columns) && any(is_matrix)) lapply(unname(is_matrix), function(each) if (each) columns - 1 else -1),
      cause = if (is_competing) frame$position.cause, metrics = if (length(metrics) == 1) tolower(metrics),
      null_model = if (!frame$null.model) FALSE, conservative = if (frame$conservative[[1]]) TRUE,
      conf_int = if (isTRUE(frame$alpha != 1 - 0.95 && frame$alpha != 0.05)) frame$conf.int
    ),
    outputs = outputs,
    not_judged = c(
      if (!all(vapply(frame$object, is_given_as_numbers, NA))) "the models' predictions, which were taken from R",
      if (is_off_scale) "the Brier scores, since some predictions are not probabilities", if (has_own_contrasts) "its own choice of contrasts",
      if (length(extras)) paste("the result's", toString(extras))
    )
  )
})

recorders[["timeROC::timeROC"]] <- list(record = function(call) {
  given <- call$given
  found <- call$result
  if (!is.null(given$weighting) && given$weighting != "marginal") not_covered("pyimpl's AUC takes only marginal censoring weights")
  if (!is.numeric(given$marker) || is.factor(given$delta)) not_covered("its marker or its status is not a number")
  is_competing <- !is.null(found[["AUC_1"]])
  errors <- if (isTRUE(found$iid)) found$inference$vect_sd_1
  list(
    inputs = list(y = plain_frame(list(time = as.double(given$T), event = as.double(given$delta))), risk = as.double(given$marker), times = as.double(found$times)),
    arguments = list(cause = as.double(given$cause)),
    outputs = list(auc = as.double(found[[if (is_competing) "AUC_1" else "AUC"]]), auc_2 = if (is_competing) as.double(found$AUC_2), auc_standard_error = if (length(errors)) as.double(errors)),
    not_judged = c("the ROC curves", if (is_competing && length(errors)) "the standard errors of AUC_2")
  )
})

calibration_record <- function(y, predicted, frames, ...) {
  if (anyNA(unlist(predicted))) not_covered("some predictions are missing")
  groups <- lapply(unname(frames), calibration_outputs)
  list(
    inputs = c(list(y = y), setNames(lapply(predicted, as.double), paste0("predicted_", seq_along(predicted)))),
    arguments = list(models = as.list(make.unique(names(frames))), ...),
    outputs = list(predicted = unlist(lapply(groups, `[[`, "predicted")), observed = unlist(lapply(groups, `[[`, "observed")))
  )
}

refuse_neighbours <- function(frame) if (frame$method != "quantile") not_covered("pyimpl calibrates only in groups, as method = \"quantile\" does")

recorders[["riskRegression::plotCalibration"]] <- list(record = function(call) {
  frame <- call$frame
  scores <- frame$x
  refuse_neighbours(frame)
  if (scores$response.type == "binary") not_covered("pyimpl calibrates only predictions of a time to an event")
  if (scores$split.method$internal.name != "noplan") not_covered("its predictions were resampled")
  is_competing <- scores$response.type == "competing.risks"
  by_model <- split(as.data.frame(frame$pframe), frame$pframe$model, drop = TRUE)
  calibration_record(
    sorted_causes(by_model[[1]], scores$states, is_competing), lapply(by_model, `[[`, "risk"), setNames(call$result$plotFrames, names(by_model)),
    time = frame$tp, q = frame$q, cause = if (is_competing) match(scores$cause, scores$states)
  )
})

recorders[["pec::calPlot"]] <- list(record = function(call) {
  frame <- call$frame
  refuse_neighbours(frame)
  if (frame$splitMethod$internal.name != "noPlan") not_covered("its predictions were resampled")
  if (!frame$model.type %in% c("survival", "competing.risks") || !all(colnames(frame$response) %in% c("time", "status", "event"))) {
    not_covered("pyimpl calibrates only right-censored times with no delayed entry")
  }
  if (length(attr(frame$m, "na.action"))) not_covered("pec does not keep the rows in line once na.action has dropped some")
  is_competing <- frame$model.type == "competing.risks"
  rows <- order(frame$neworder)
  frames <- call$result$plotFrames
  if (frame$bars && !is_competing && frame$type == "risk") frames[[1]] <- frames[[1]][rev(seq_len(nrow(frames[[1]]))), ]
  response <- model.response(frame$m)
  event <- response[, "status"] * if (is_competing) response[, "event"] else 1
  calibration_record(
    plain_frame(list(time = as.double(response[, "time"]), event = as.integer(event))), frame$apppred[rows, seq_along(frames) + frame$pseudo, drop = FALSE], frames,
    time = frame$time, convention = "pec", scale = if (!is_competing) "survival", q = frame$q, pseudo = if (!frame$pseudo) FALSE,
    cause = if (is_competing) match(frame$cause, attr(response, "states"))
  )
})
