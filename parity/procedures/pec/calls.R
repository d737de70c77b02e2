# A model's predictions are recorded up to this size. Past it, some of the times stand for all.
MOST_CELLS <- 2e6
# A forest is refitted by its stored call. The refits show these arguments, so they may be written as any expression.
SETTLED <- c("ntree", "mtry", "nodesize", "nodedepth", "nsplit", "splitrule")
# These must be constants, since a variable may have changed since the first fit.
CONSTANT <- c("ntime", "seed", "samptype", "bootstrap", "na.action")
WITHOUT_EFFECT <- c("formula", "data", "importance", "block.size", "forest", "membership", "proximity", "distance", "do.trace", "perf.type", "use.uno")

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
keep_predictions <- function(call) {
  stand_in <- function(object, newdata, times, ...) {
    if (is.null(call$state_after_splits)) call$state_after_splits <- stream_state()
    predicted <- predictSurvProb(object = object, newdata = newdata, times = times, ...)
    if (length(call$predictions) < call$frame$NF) call$predictions <- c(call$predictions, list(predicted))
    predicted
  }
  environment(stand_in) <- list2env(list(call = call, stream_state = stream_state), parent = asNamespace("pec"))
  call$frame$predictSurvProb <- stand_in
}

forest_settings <- function(fit) lapply(fit[c(SETTLED, "xvar.names", "yvar.names")], as.character)

recorders[["pec::internalReevalFit"]] <- list(only_inner = TRUE, on_inner_exit = function(outer, frame, result) {
  if (inherits(frame$object, "rfsrc")) outer$refits_alike <- all(outer$refits_alike, inherits(result, "rfsrc") && identical(forest_settings(result), forest_settings(frame$object)))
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
  if (frame$do.resample) not_covered("pyimpl does not resample a C-index")
  if (!frame$cens.model %in% c("marginal", "none")) refuse_weights(frame)
  if (isTRUE(call$given$ipcw.limit != 0)) not_covered("pyimpl does not take its argument ipcw.limit")
  if (any(lengths(call$predictions) < frame$N)) not_covered("a model gives one curve for all rows, which ranks none of them")
  survival <- predictions_of(call, frame$NT, one_curve_is_a_vector = FALSE)
  kept <- complete_columns(survival)
  ties <- c(tied_predictions_in = frame$tiedPredictionsIn, tied_outcome_in = frame$tiedOutcomeIn, tied_match_in = frame$tiedMatchIn)
  list(
    inputs = c(list(y = y, times = as.double(frame$eval.times[kept])), only_columns(survival, kept)),
    arguments = c(list(models = model_names(frame), weight = if (frame$cens.model == "none") "none"), lapply(ties[ties == 0], as.logical)),
    outputs = list(c_index = by_model(call$result$AppCindex, kept)),
    not_judged = c("the weighted counts of pairs", if (!all(kept)) "the times at which a prediction is missing")
  )
})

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

resampled_error <- function(call, inputs) {
  frame <- call$frame
  plan <- frame$splitMethod
  is_bootstrap <- startsWith(plan$internal.name, "Boot")
  is_forest <- vapply(frame$object, inherits, NA, "rfsrc")
  if (!all(is_forest | vapply(frame$object, is_kaplan_meier, NA, frame))) not_covered("pyimpl resamples only a survival forest and the Kaplan-Meier curve")
  if (sum(is_forest) > 1) not_covered("pyimpl resamples one forest at a time, and pec draws for several in turn")
  refuse_given(call, "model.args", if (is_bootstrap) "slaveseed")
  if (is_bootstrap && frame$ipcw.refit) not_covered("pyimpl does not take its argument ipcw.refit")
  if (plan$internal.name == "Boot632plus" && frame$noinf.permute) not_covered("pyimpl does not take its argument noinf.permute")
  if (frame$times[1] != 0 || max(frame$times) > max(frame$Y)) not_covered("pyimpl's resampled curves start at 0 and end within the follow-up")
  require_splits_alone_drawn(call)
  forest <- if (any(is_forest)) frame$object[[which(is_forest)]]
  if (!is.null(forest)) inputs$X <- forest_predictors(call, forest)
  has_own_grid <- any(c("times", "maxtime", "exactness") %in% ls(call$given))
  columns <- !duplicated(frame$times)
  curves <- lapply(call$result[grep("Err$", names(call$result))], by_model, columns)
  list(
    inputs = c(inputs, list(times = if (has_own_grid) as.double(frame$times[columns]))), model = if (!is.null(forest)) forest_key(forest),
    arguments = list(
      is_forest = as.list(unname(is_forest)), split_method = if (plan$internal.name == "crossval") paste0("cv", plan$k) else plan$internal.name,
      B = if (plan$internal.name != "loocv") plan$B, M = if (is_bootstrap && plan$M != plan$N) plan$M, exact = if (has_own_grid || !frame$exact) FALSE
    ),
    outputs = list(times = as.double(frame$times[columns]), apparent = curves$AppErr, resampled = curves[[2]], no_information = curves$NoInfErr, estimate = if (length(curves) > 2) curves[[length(curves)]])
  )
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

forest_predictors <- function(call, forest) {
  frame <- call$frame
  written <- as.list(forest$call)[-1]
  is_constant <- vapply(written, function(argument) all(all.names(argument) %in% c("-", "c")), NA)
  is_repeatable <- names(written) %in% c(SETTLED, WITHOUT_EFFECT) | (names(written) %in% CONSTANT & is_constant)
  if (!all(is_repeatable)) not_covered(sprintf("pyimpl cannot tell how pec's refits read the forest's argument %s", names(written)[!is_repeatable][1]))
  if (is.null(call$refits_alike)) not_covered("the forest was refitted in parallel workers")
  if (!call$refits_alike) not_covered("pec's refits have other settings or columns than the forest that it was given")
  if (!all(forest$yvar.names %in% names(frame$data)) || !is_same_outcome(data.matrix(frame$data[forest$yvar.names]), frame)) {
    not_covered("the forest has another outcome than the one that is scored")
  }
  plain_frame(frame$data[order(frame$neworder), forest$xvar.names, drop = FALSE])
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
