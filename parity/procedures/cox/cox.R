# The formula names the columns as with_plain_names does, so that pec can repeat the call on its own rows.
cox_fit <- function(data, arguments) {
  train <- with_plain_names(data$train)
  plain <- setNames(predictor_names(train), predictor_names(data$train))
  strata <- plain[unlist(arguments$strata)]
  if (anyNA(strata)) stop("strata must name columns")
  terms <- c(setdiff(plain, strata), if (length(strata)) sprintf("strata(%s)", toString(strata)))
  call <- with_arguments(quote(coxph(data = train, x = TRUE)), list(
    ties = arguments$ties, robust = arguments$robust, eps = arguments$eps, iter.max = arguments$iter_max,
    toler.chol = arguments$toler_chol, timefix = arguments$timefix, nocenter = arguments$nocenter
  ))
  call$formula <- reformulate(if (length(terms)) terms else "1", quote(Surv(time, event)))
  weights <- as.vector(data$sample_weight)
  cluster <- as.vector(data$cluster)
  if (!is.null(weights)) call$weights <- quote(weights)
  if (!is.null(cluster)) call$cluster <- quote(cluster)
  converged <- TRUE
  fit <- withCallingHandlers(eval(call), warning = function(warning) {
    if (grepl("converge|infinite", conditionMessage(warning))) converged <<- FALSE
    invokeRestart("muffleWarning")
  })
  list2env(list(call = call, fit = fit, train = train, strata = unname(strata), converged = converged))
}

cox_read <- function(grown, data, arguments) {
  fit <- grown$fit
  outputs <- list(rows_used = fit$n, converged = as.integer(grown$converged), log_likelihood = rep_len(fit$loglik, 2))
  if (length(fit$coefficients)) {
    outputs <- c(outputs, list(
      coefficients = unname(fit$coefficients), standard_errors = sqrt(diag(fit$var)), iterations = fit$iter,
      tests = unname(c(2 * diff(fit$loglik), fit$wald.test, fit$score))
    ))
    if (wants(data, "mortality")) outputs$mortality <- unname(predict(fit, grown$train))
    if (!is.null(arguments$transform)) outputs$proportional_hazards <- unname(cox.zph(fit, arguments$transform)$table[, "chisq"])
  }
  outputs$residuals <- unname(fit$residuals)
  if (is.null(data$test) || !length(fit$coefficients)) return(outputs)
  test <- with_plain_names(data$test)
  times <- if (is.null(data$times)) sort(unique(fit$y[, 1])) else as.vector(data$times)
  outputs <- c(outputs, list(times = times, new_mortality = unname(predict(fit, test))))
  if (wants(data, "new_chf", "new_survival")) {
    hazard <- baselines_at(grown, test, times) * exp(unname(predict(fit, test, reference = "sample")))
    outputs <- c(outputs, list(new_chf = hazard, new_survival = exp(-hazard)))
  }
  if (wants(data, "curve_limits") && complete.cases(test[1, ])) {
    curve <- survfit(fit, test[1, ])
    outputs$curve_limits <- with(curve, unname(rbind(c(0, 1, 1), cbind(std.err, lower, upper))))[findInterval(times, curve$time) + 1, , drop = FALSE]
  }
  outputs
}

# That of each row's stratum. As in predictSurvProb, there is none after the stratum's last time.
baselines_at <- function(grown, rows, times) {
  baseline <- basehaz(grown$fit)
  at_times <- function(own) ifelse(times > max(own$time), NA, c(0, own$hazard)[findInterval(times, own$time) + 1])
  if (is.null(baseline$strata)) return(matrix(at_times(baseline), nrow(rows), length(times), byrow = TRUE))
  label <- function(frame) do.call(paste, unname(frame[grown$strata]))
  used <- grown$train[setdiff(seq_len(nrow(grown$train)), grown$fit$na.action), ]
  stratum <- as.character(grown$fit$strata)[match(label(rows), label(used))]
  by_stratum <- do.call(rbind, lapply(split(baseline, baseline$strata), at_times))
  unname(by_stratum[match(stratum, rownames(by_stratum)), , drop = FALSE])
}

weighted_cox <- function(data, arguments) read_model("cox", cox_fit(data, arguments), data, arguments)
