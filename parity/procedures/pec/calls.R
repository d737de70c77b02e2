# A model's predictions are recorded up to this size. Past it, some of the times stand for all.
MOST_CELLS <- 2e6
# pec and cindex come here once they have their models and data, and before they draw or predict.
recorders[["pec::resolvesplitMethod"]] <- list(
  only_inner = TRUE,
  on_inner_entry = function(outer, frame) if (outer$package == "pec" && outer$name %in% c("pec", "cindex") && is.null(outer$predictions)) {
    outer$state <- stream_state()
    outer$predictions <- list()
    keep_predictions(outer)
  }
)

# They look predictSurvProb up from their own frame. Standing in for it there also catches a script's own methods.
keep_predictions <- function(call, frame = call$frame) {
  stand_in <- function(object, newdata, times, ...) {
    if (is.null(call$state_after_splits)) call$state_after_splits <- stream_state()
    predicted <- predictSurvProb(object = object, newdata = newdata, times = times, ...)
    if (length(call$predictions) < call$frame$NF) call$predictions <- c(call$predictions, list(predicted))
    if (call$name == "cindex" && call$frame$do.resample) note_rounding(call, object, predicted)
    predicted
  }
  environment(stand_in) <- list2env(list(call = call, stream_state = stream_state, note_rounding = note_rounding), parent = asNamespace("pec"))
  frame$predictSurvProb <- stand_in
}

recorders[["pec::CindexBootstrapCrossValidation"]] <- list(only_inner = TRUE, on_inner_entry = keep_predictions)

# A matrix product can round the predictions of equal rows differently, and a C-index then takes them for unequal.
# The models predict in turn, so the count of predictions tells which one this is.
note_rounding <- function(call, fit, predicted) {
  call$n_predicted <- sum(call$n_predicted, 1)
  if (!isTRUE(refits_of(fit)$is_approximate)) return()
  has_near_tie <- function(values) any(diff(values) < 1e-14 * values[-1])
  if (any(apply(as.matrix(predicted), 2, function(column) has_near_tie(sort(unique(column)))))) {
    call$rounded <- union(call$rounded, (call$n_predicted - 1) %% call$frame$NF + 1)
  }
}

# A forest is refitted by its stored call. The refits show these arguments, so they may be written as any expression.
SETTLED <- c("ntree", "mtry", "nodesize", "nodedepth", "nsplit", "splitrule")

# How to follow pec's refits of a model. A fit's own recorder may have such a list as its `refits`:
#   key(fit), columns(fit, data), outcome(fit, data)
#   settings(fit)            what each refit must share with the fit
#   repeatable, constant     the arguments that its call may have: as any expression, or only as constants
#   is_approximate           TRUE if it is fitted to a stopping rule
#   check_times(fit, times)  optionally, a refusal of times at which R reads its curves otherwise
FOREST_REFITS <- list(
  key = function(fit) forest_key(fit), columns = function(fit, data) plain_frame(data[fit$xvar.names]),
  outcome = function(fit, data) if (all(fit$yvar.names %in% names(data))) data.matrix(data[fit$yvar.names]),
  settings = function(fit) lapply(fit[c(SETTLED, "xvar.names", "yvar.names")], as.character),
  repeatable = c(SETTLED, "formula", "data", "importance", "block.size", "forest", "membership", "proximity", "distance", "do.trace", "perf.type", "use.uno"),
  constant = c("ntime", "seed", "samptype", "bootstrap", "na.action")
)

refits_of <- function(fit) {
  if (inherits(fit, "rfsrc")) return(FOREST_REFITS)
  maker <- c(cph = "rms::cph", coxph = "survival::coxph")[class(fit)[1]]
  if (!is.na(maker)) recorders[[maker]]$refits
}

recorders[["pec::internalReevalFit"]] <- list(only_inner = TRUE, on_inner_exit = function(outer, frame, result) {
  if (is.null(how <- refits_of(frame$object))) return()
  outer$refits_alike <- all(outer$refits_alike, identical(class(result), class(frame$object)) && identical(how$settings(result), how$settings(frame$object)))
})

# In the script's order of rows, which pec has sorted by time.
scored_outcomes <- function(frame) {
  if (!frame$survp || frame$model.type != "survival") not_covered("pyimpl scores only right-censored times with one kind of event")
  if (!attr(model.response(frame$m), "cens.type") %in% c("rightCensored", "uncensored") || NCOL(frame$response) > 2) {
    not_covered("pyimpl scores only right-censored times with no delayed entry")
  }
  if (frame$N != NROW(frame$data) || length(attr(frame$m, "na.action"))) not_covered("pec does not keep the rows in line once na.action has dropped some")
  outcome_frame(list(frame$Y[order(frame$neworder)], frame$status[order(frame$neworder)]))
}

model_names <- function(frame) as.list(make.unique(names(frame$object)))

# A matrix for each model, in the script's order of rows. pec gives a model that is itself a matrix in that order already.
predictions_of <- function(call, n_times, columns = seq_len(n_times), one_curve_is_a_vector = TRUE) {
  frame <- call$frame
  matrices <- Map(function(predicted, model) {
    if (is.null(dim(predicted)) && one_curve_is_a_vector) return(matrix(as.double(predicted)[columns], frame$N, length(columns), byrow = TRUE))
    if (!length(unlist(predicted)) %in% (frame$N * c(1, n_times))) not_covered("a model's predictions are not one for each row and time")
    rows <- if (inherits(model, c("matrix", "numeric"))) seq_len(frame$N) else order(frame$neworder)
    if (!is.matrix(predicted) || ncol(predicted) != n_times) predicted <- matrix(as.double(unlist(predicted)), frame$N, n_times)
    matrix(as.double(predicted[rows, columns]), frame$N)
  }, call$predictions, frame$object)
  setNames(matrices, paste0("survival_", seq_along(matrices)))
}

# pyimpl leaves out a row that has no prediction, and pec does not.
complete_columns <- function(matrices) {
  is_complete <- Reduce(`&`, lapply(matrices, function(each) !is.na(colSums(each))))
  if (!any(is_complete)) not_covered("some predictions are missing at every time")
  is_complete
}

only_columns <- function(matrices, kept) if (all(kept)) matrices else lapply(matrices, function(each) each[, kept, drop = FALSE])

by_model <- function(curves, columns) if (length(curves)) unname(do.call(rbind, curves))[, columns, drop = FALSE]

refuse_weights <- function(frame) not_covered(sprintf("pyimpl does not have its censoring weights, cens.model = \"%s\"", frame$cens.model))

recorders[["pec::cindex"]] <- list(record = function(call) {
  frame <- call$frame
  y <- scored_outcomes(frame)
  if (!frame$cens.model %in% c("marginal", "none")) refuse_weights(frame)
  if (isTRUE(call$given$ipcw.limit != 0)) not_covered("pyimpl does not take its argument ipcw.limit")
  ties <- c(tied_predictions_in = frame$tiedPredictionsIn, tied_outcome_in = frame$tiedOutcomeIn, tied_match_in = frame$tiedMatchIn)
  ties <- lapply(ties[ties == 0], as.logical)
  if (any(lengths(call$predictions) < frame$N)) not_covered("a model gives one curve for all rows, which ranks none of them")
  if (frame$do.resample) return(resampled_cindex_record(call, y, ties))
  survival <- predictions_of(call, frame$NT, one_curve_is_a_vector = FALSE)
  kept <- complete_columns(survival)
  list(
    inputs = c(list(y = y, times = as.double(frame$eval.times[kept])), only_columns(survival, kept)),
    arguments = c(list(models = model_names(frame), weight = if (frame$cens.model == "none") "none"), ties),
    outputs = list(c_index = by_model(call$result$AppCindex, kept)),
    not_judged = c("the weighted counts of pairs", if (!all(kept)) "the times at which a prediction is missing")
  )
})

resampled_cindex_record <- function(call, y, ties) {
  frame <- call$frame
  if (is.null(call$result$BootCvCindex)) not_covered("pec gives no C-index by cross-validation")
  if (length(frame$pred.times) != frame$NT) not_covered("R's bootstrap reads stray memory when pred.times is shorter than eval.times")
  record <- resampling(call, frame$pred.times)
  if (!all(unlist(record$arguments$is_fitted))) not_covered("a model gives one curve for all rows, which ranks none of them")
  judged <- setdiff(seq_len(frame$NF), call$rounded)
  if (!length(judged)) not_covered("some of R's predictions differ only by rounding, on which its C-index then depends")
  record$not_judged <- sprintf("the model %s, some of whose predictions differ only by rounding", names(frame$object)[call$rounded])
  curves <- lapply(call$result[grep("Cindex$", names(call$result))], function(each) by_model(each[judged], TRUE))
  record$inputs <- c(record$inputs, list(y = y, eval_times = as.double(frame$eval.times), pred_times = if (!is.null(call$given$pred.times)) as.double(frame$pred.times)))
  record$arguments <- c(record$arguments, list(models = model_names(frame), judged = model_names(frame)[judged], cens_model = if (frame$cens.model == "none") "none"), ties)
  c(record, list(outputs = list(apparent = curves$AppCindex, resampled = curves$BootCvCindex, estimate = curves$Boot632Cindex)))
}

# The covariates of Cox weights, or NULL for marginal ones.
censoring_covariates <- function(frame) {
  if (frame$cens.model == "marginal" || (frame$cens.model == "none" && all(frame$status == 1))) return(NULL)
  if (frame$cens.model != "cox") refuse_weights(frame)
  if (!is.null(frame$ipcw.args)) not_covered("pyimpl does not take its argument ipcw.args")
  terms <- attr(terms(frame$m), "term.labels")
  if (!all(terms %in% names(frame$data)) || !setequal(terms, names(frame$m)[-1])) {
    not_covered("pyimpl's Cox model of censoring takes plain columns, with no strata, interactions or transformations")
  }
  if (any(terms %in% c("time", "status"))) not_covered("pec mistakes a covariate named time or status for the outcome")
  plain_frame(frame$m[terms], text_as_factor = TRUE)
}

recorders[["pec::pec"]] <- list(record = function(call) {
  frame <- call$frame
  inputs <- list(y = scored_outcomes(frame), covariates = censoring_covariates(frame))
  if (is.unsorted(frame$times)) not_covered("its start lies after the first observed time, which leaves pec's times out of order")
  if (!is.na(frame$fillChar)) not_covered("pyimpl does not take its argument fillChar")
  record <- if (frame$do.resample) resampled_error(call, inputs) else apparent_error(call, inputs)
  record$arguments$models <- model_names(frame)
  extras <- c("multiSplitTest", "Residuals", "CrossValErrMat", "BootstrapCrossValErrMat", "ModelParameters")
  record$not_judged <- c(record$not_judged, intersect(extras, names(call$result)))
  record
})

apparent_error <- function(call, inputs) {
  frame <- call$frame
  columns <- unique(round(seq(1, frame$NT, length.out = min(frame$NT, max(MOST_CELLS %/% frame$N, 10)))))
  survival <- predictions_of(call, frame$NT, columns)
  kept <- complete_columns(survival)
  # pyimpl makes the Reference curve itself, unless it would merge times that prodlim keeps apart.
  if (frame$reference && !has_near_ties(frame$Y)) survival$survival_1 <- NULL
  times <- as.double(frame$times[columns[kept]])
  list(
    inputs = c(inputs, list(times = times), only_columns(survival, kept)),
    arguments = list(within_follow_up = if (max(times) > max(frame$Y)) FALSE),
    outputs = list(apparent = by_model(call$result$AppErr, columns[kept])),
    not_judged = c(if (!all(kept)) "the times at which a prediction is missing", if (length(columns) < frame$NT) sprintf("all but %d of its times", length(columns)))
  )
}

# What the records of a resampled pec and cindex share: the models, their predictors and the splits.
resampling <- function(call, times) {
  frame <- call$frame
  plan <- frame$splitMethod
  is_bootstrap <- startsWith(plan$internal.name, "Boot")
  is_fitted <- !vapply(frame$object, is_kaplan_meier, NA, frame)
  fits <- unname(frame$object[is_fitted])
  for (fit in fits) if (is.null(refits_of(fit))) not_covered(sprintf("pyimpl cannot refit a model of the class %s", class(fit)[1]))
  refuse_given(call, "model.args", if (is_bootstrap) "slaveseed")
  require_splits_alone_drawn(call)
  predictors <- lapply(fits, refitted_predictors, call, times)
  list(
    models = vapply(fits, function(fit) refits_of(fit)$key(fit), ""), inputs = setNames(predictors, sprintf("X_%d", seq_along(fits))),
    arguments = list(
      is_fitted = as.list(unname(is_fitted)), is_approximate = any(vapply(fits, function(fit) isTRUE(refits_of(fit)$is_approximate), NA)),
      split_method = if (plan$internal.name == "crossval") paste0("cv", plan$k) else plan$internal.name,
      B = if (plan$internal.name != "loocv") plan$B, M = if (is_bootstrap && plan$M != plan$N) plan$M
    )
  )
}

resampled_error <- function(call, inputs) {
  frame <- call$frame
  method <- frame$splitMethod$internal.name
  if (method == "Boot632plus" && frame$noinf.permute) not_covered("pyimpl does not take its argument noinf.permute")
  if (frame$times[1] != 0 || max(frame$times) > max(frame$Y)) not_covered("pyimpl's resampled curves start at 0 and end within the follow-up")
  record <- resampling(call, frame$times)
  has_own_grid <- any(c("times", "maxtime", "exactness") %in% ls(call$given))
  columns <- !duplicated(frame$times)
  # A model that pec could refit to no sample has one NA for its whole curve.
  curves <- lapply(call$result[grep("Err$", names(call$result))], function(each) by_model(lapply(each, rep_len, frame$NT), columns))
  record$inputs <- c(inputs, record$inputs, list(times = if (has_own_grid) as.double(frame$times[columns])))
  record$arguments <- c(record$arguments, list(ipcw_refit = if (startsWith(method, "Boot") && frame$ipcw.refit) TRUE, exact = if (has_own_grid || !frame$exact) FALSE))
  c(record, list(
    outputs = list(times = as.double(frame$times[columns]), apparent = curves$AppErr, resampled = curves[[2]], no_information = curves$NoInfErr, estimate = if (length(curves) > 2) curves[[length(curves)]])
  ))
}

# Fitted on these very outcomes, with nothing else in the call that pec repeats.
is_kaplan_meier <- function(model, frame) {
  inherits(model, "prodlim") && model$covariate.type == 1 && all(names(model$call)[-1] %in% c("formula", "data")) &&
    (inherits(model$call$formula, "formula") || identical(model$call$formula[[1]], quote(`~`))) &&
    identical(all.vars(model$call$formula), all.vars(frame$formula[[2]])) && is_same_outcome(model$model.response, frame)
}

is_same_outcome <- function(y, frame) {
  sorted <- order(y[, 1], -y[, 2])
  NROW(y) == frame$N && all(y[sorted, 1] == frame$Y, y[sorted, 2] == frame$status)
}

# A lazy argument, such as times = sample(...), would draw among pec's own draws.
require_splits_alone_drawn <- function(call) {
  plan <- call$frame$splitMethod
  assign(".Random.seed", call$state, globalenv())
  pec::resolvesplitMethod(call$given$splitMethod, plan$B, plan$N, plan$M)
  if (!identical(stream_state(), call$state_after_splits)) not_covered("one of its arguments drew random numbers in the midst of the resampling")
}

# In the script's order of rows.
refitted_predictors <- function(fit, call, times) {
  frame <- call$frame
  how <- refits_of(fit)
  written <- as.list(fit$call)[-1]
  written <- written[nzchar(vapply(written, function(argument) deparse(argument, nlines = 1), ""))]
  is_constant <- vapply(written, function(argument) !is.language(argument) || all(all.names(argument) %in% c("-", "c")), NA)
  is_repeatable <- names(written) %in% how$repeatable | (names(written) %in% how$constant & is_constant)
  if (!all(is_repeatable)) not_covered(sprintf("pyimpl cannot tell how pec's refits read a model's argument %s", names(written)[!is_repeatable][1]))
  if (is.null(call$refits_alike)) not_covered("the models were refitted in parallel workers")
  if (!call$refits_alike) not_covered("some of pec's refits failed, or have other settings or columns than the model that it was given")
  if (is.null(y <- how$outcome(fit, frame$data)) || !is_same_outcome(y, frame)) not_covered("a model has another outcome than the one that is scored")
  if (!is.null(how$check_times)) how$check_times(list(time = c(fit$time, frame$Y)), times)
  columns <- how$columns(fit, frame$data)
  if (!all(names(columns) %in% names(frame$data))) require_row_by_row(function(rows) how$columns(fit, frame$data[rows, , drop = FALSE]), columns, frame)
  plain_frame(columns[order(frame$neworder), , drop = FALSE])
}

# A term such as I(age > median(age)) has other values in each resample.
require_row_by_row <- function(columns_of, whole, frame) {
  plan <- frame$splitMethod
  index <- as.matrix(frame$ResampleIndex)
  parts <- lapply(seq_len(ncol(index)), function(b) if (is.null(plan$k)) list(index[, b]) else split(seq_len(plan$N), index[, b]))
  for (rows in unlist(parts, FALSE)) for (own in Filter(length, list(rows, setdiff(seq_len(plan$N), rows)))) {
    if (!isTRUE(all.equal(columns_of(own), whole[own, , drop = FALSE], 1e-12, check.attributes = FALSE))) not_covered("a term of a model depends on which rows are resampled")
  }
}

# From the curves in the object, so that it is checked whatever model and resampling gave them.
recorders[["pec::crps"]] <- recorders[["pec::ibs"]] <- list(record = function(call) {
  frame <- call$frame
  times <- frame$object$time
  if (is.unsorted(times)) not_covered("the times of its curves are out of order")
  curves <- do.call(c, lapply(frame$what, function(kind) {
    chosen <- frame$object[[kind]][frame$models]
    setNames(chosen, paste(kind, "of", if (is.null(names(chosen))) frame$models else names(chosen)))
  }))
  if (!length(curves) || any(lengths(curves) != length(times))) not_covered("it asks for a curve that the object does not have")
  kept <- pmin(frame$times, max(times)) > max(frame$start, min(times))
  if (!any(kept)) not_covered("there is nothing to integrate between its start and its end")
  found <- array(as.double(unlist(call$result)), c(length(curves) / length(frame$what), length(kept), length(frame$what)))
  list(
    inputs = list(times = as.double(times), curves = by_model(curves, TRUE)),
    arguments = list(curves = as.list(names(curves)), start = frame$start, ends = as.list(unname(frame$times[kept]))),
    outputs = list(ibs = matrix(aperm(found, c(1, 3, 2)), length(curves))[, kept, drop = FALSE]),
    not_judged = if (!all(kept)) "the integrals that end before they start"
  )
})

recorders[["pec::R2"]] <- list(record = function(call) {
  frame <- call$frame
  if (is.unsorted(frame$object$time) || any(frame$times < min(frame$object$time))) not_covered("its times are out of order, or before those of its curves")
  of_kinds <- function(models) do.call(c, lapply(frame$what, function(kind) unname(frame$object[[kind]][models])))
  labels <- outer(names(frame$object$models)[frame$models], frame$what, function(model, kind) paste(kind, "of", model))
  list(
    inputs = list(
      grid = as.double(frame$object$time), times = as.double(frame$times), curves = by_model(of_kinds(frame$models), TRUE),
      references = by_model(of_kinds(rep(frame$reference, length(frame$models))), TRUE)
    ),
    arguments = list(curves = as.list(labels)), outputs = list(r2 = unname(do.call(rbind, lapply(call$result, function(each) t(each[-1])))))
  )
})

recorders[["pec::predictSurvProb.rfsrc"]] <- list(force = c("object", "newdata"), record = function(call) {
  forest <- call$given$object
  if (forest$family != "surv") not_covered(sprintf("pyimpl has no forest of the family %s", forest$family))
  if (length(dots_of(call))) not_covered("pyimpl does not take the further arguments that it passes to predict")
  X <- plain_frame(as.data.frame(call$given$newdata)[forest$xvar.names], text_as_factor = TRUE)
  if (anyNA(X)) not_covered("its new rows have missing values")
  shown <- curve_rows(nrow(X))
  list(
    model = forest_key(forest), inputs = list(X_new = X, times = as.double(call$given$times)),
    outputs = list(curve_rows = shown, survival = unname(call$result[shown, , drop = FALSE])),
    not_judged = if (length(shown) < nrow(X)) "the curves of all but 200 rows"
  )
})

recorders[["pec::predictSurvProb.matrix"]] <- list(record = function(call) {
  shown <- curve_rows(nrow(call$result))
  list(
    inputs = list(survival = unname(call$given$object), times = as.double(call$given$times)),
    outputs = list(curve_rows = shown, survival = unname(call$result[shown, , drop = FALSE])),
    notes = "R hands a matrix back as it is, so this call computes nothing."
  )
})
