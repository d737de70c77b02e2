# pec repeats the call on its own columns too, so the formula must name the predictors.
grow_for_pec <- function(model, arguments, data) {
  train <- with_plain_names(data$train)
  if (model == "cox") return(cox_fit(data, as.list(arguments)))
  if (model != "kaplan-meier") return(get(paste0(chartr("-", "_", model), "_fit"))(data, as.list(arguments), formula_for(train)))
  call <- quote(prodlim(Hist(time, event) ~ 1, data = train))
  list(call = call, fit = eval(call))
}

# A case has one `model`, or several `models`, whose outputs then have a row for each.
grow_all <- function(data, arguments) {
  foreach::registerDoSEQ() # or the bootstrap warns that it is not run in parallel
  if (!is.null(arguments$models)) return(unname(Map(grow_for_pec, unlist(arguments$models), arguments$model_arguments, list(data))))
  list(grow_for_pec(c(arguments[["model"]], "kaplan-meier")[1], arguments$model_arguments, data))
}

by_model_of <- function(arguments, curves) if (is.null(arguments$models)) curves[[1]] else unname(do.call(rbind, as.list(curves)))

# pec prints ".632+", but would take that name for no resampling. It knows "loocv" only in lower case.
split_method_of <- function(arguments) {
  if (!is.null(arguments$split_method)) sub("^loocv$", "loocv", sub("^\\.?632", "Boot632", arguments$split_method), ignore.case = TRUE)
}

prediction_error <- function(data, arguments) {
  train <- with_plain_names(data$train)
  grown <- grow_all(data, arguments)
  fits <- lapply(grown, `[[`, "fit")

  is_cox <- identical(arguments$cens_model, "cox")
  covariates <- if (is.null(arguments$covariates)) predictor_names(data$train) else unlist(arguments$covariates)
  terms <- if (is_cox) paste0("c", seq_along(covariates)) else "1"
  # The weights get columns of their own, because the forest's must stay ordered.
  if (is_cox) train[terms] <- without_order(data$train[covariates])
  formula <- reformulate(terms, quote(Surv(time, event)))
  listed <- if (is.null(arguments$models)) quote(list(fit)) else quote(fits)
  fit <- fits[[1]]
  call <- with_arguments(bquote(pec(.(listed), data = train, reference = FALSE, verbose = FALSE)), list(
    cens.model = if (is_cox) "cox" else "marginal", splitMethod = split_method_of(arguments),
    B = arguments$B, M = arguments$M, times = arguments$times, exact = arguments$exact, ipcw.refit = arguments$ipcw_refit
  ))
  call$formula <- formula
  scores <- eval(call)

  # A model that pec could refit to no sample has one NA for its whole curve.
  curve <- function(name) if (length(name)) by_model_of(arguments, lapply(scores[[name]], rep_len, length(scores$time)))
  curves <- grep("Err$", names(scores), value = TRUE)
  estimate <- curves[length(curves)]
  integrate <- with_arguments(
    quote(crps(scores)), list(what = estimate, start = arguments$start, times = arguments$end)
  )
  list(
    call = c(lapply(grown, `[[`, "call"), call, integrate), times = scores$time, apparent = curve("AppErr"),
    resampled = curve(intersect(curves, c("BootCvErr", "crossvalErr", "loocvErr"))),
    no_information = curve(intersect(curves, "NoInfErr")), estimate = curve(estimate),
    ibs = as.vector(eval(integrate)), next_uniform = runif(1)
  )
}

resampled_cindex <- function(data, arguments) {
  train <- with_plain_names(data$train)
  grown <- grow_all(data, arguments)
  fits <- lapply(grown, `[[`, "fit")
  call <- with_arguments(quote(pec::cindex(fits, Surv(time, event) ~ 1, train, verbose = FALSE)), list(
    splitMethod = split_method_of(arguments), B = arguments$B, M = arguments$M, eval.times = arguments$eval_times,
    pred.times = arguments$pred_times, cens.model = arguments$cens_model, tiedPredictionsIn = arguments$tied_predictions_in,
    tiedOutcomeIn = arguments$tied_outcome_in, tiedMatchIn = arguments$tied_match_in
  ))
  scores <- eval(call)
  curves <- lapply(scores[grep("Cindex$", names(scores))], by_model_of, arguments = arguments)
  list(
    call = c(lapply(grown, `[[`, "call"), call), times = unname(scores$time), apparent = curves$AppCindex,
    resampled = curves$BootCvCindex, estimate = curves[[length(curves)]], next_uniform = runif(1)
  )
}
