prediction_error <- function(data, arguments) {
  foreach::registerDoSEQ() # or the bootstrap warns that it is not run in parallel
  train <- with_plain_names(data$train)
  model <- if (is.null(arguments$model)) "kaplan-meier" else arguments$model
  if (model == "kaplan-meier") {
    grow <- quote(prodlim(Hist(time, event) ~ 1, data = train))
    fit <- eval(grow)
  } else {
    # pec repeats the call on its own columns too, so the formula must name the predictors.
    grown <- get(paste0(chartr("-", "_", model), "_fit"))(data, as.list(arguments$model_arguments), formula_for(train))
    grow <- grown$call
    fit <- grown$fit
  }

  is_cox <- identical(arguments$cens_model, "cox")
  covariates <- if (is.null(arguments$covariates)) predictor_names(data$train) else unlist(arguments$covariates)
  terms <- if (is_cox) paste0("c", seq_along(covariates)) else "1"
  # The weights get columns of their own, because the forest's must stay ordered.
  if (is_cox) train[terms] <- without_order(data$train[covariates])
  formula <- reformulate(terms, quote(Surv(time, event)))
  call <- with_arguments(quote(pec(list(fit), data = train, reference = FALSE, verbose = FALSE)), list(
    cens.model = if (is_cox) "cox" else "marginal",
    # pec prints ".632+", but would take that name for no resampling. It knows "loocv" only in lower case.
    splitMethod = if (!is.null(arguments$split_method)) {
      sub("^loocv$", "loocv", sub("^\\.?632", "Boot632", arguments$split_method), ignore.case = TRUE)
    },
    B = arguments$B, M = arguments$M, times = arguments$times, exact = arguments$exact
  ))
  call$formula <- formula
  scores <- eval(call)

  curve <- function(name) if (length(name)) scores[[name]][[1]]
  curves <- grep("Err$", names(scores), value = TRUE)
  estimate <- curves[length(curves)]
  integrate <- with_arguments(
    quote(crps(scores)), list(what = estimate, start = arguments$start, times = arguments$end)
  )
  list(
    call = c(grow, call, integrate), times = scores$time, apparent = curve("AppErr"),
    resampled = curve(intersect(curves, c("BootCvErr", "crossvalErr", "loocvErr"))),
    no_information = curve(intersect(curves, "NoInfErr")), estimate = curve(estimate),
    ibs = as.vector(eval(integrate)), next_uniform = runif(1)
  )
}
