# Beyond this, R's own polynomial contrasts lose digits, so its columns are taken as they are.
MOST_ORDERED_LEVELS <- 12
# How many times a fit may magnify rounding and still be held to the usual tolerance.
MOST_MAGNIFIED <- 1e4
MOST_CELLS <- 2e6

is_ill_conditioned <- new.env()

cox_key <- function(fit) paste(key_of(fit$coefficients, fit$loglik, fit[["var"]]), class(fit)[1], toString(names(fit$coefficients)), toString(labels(fit$terms)))

strata_of <- function(fit) survival::untangle.specials(fit$terms, "strata")$vars

# Whether each term is one column or factor, which pyimpl can code by itself.
has_plain_terms <- function(fit) {
  variables <- setdiff(labels(fit$terms), strata_of(fit))
  classes <- attr(fit$terms, "dataClasses")[without_backticks(variables)]
  usual <- ifelse(classes[names(fit$contrasts)] == "ordered", "contr.poly", "contr.treatment")
  all(attr(fit$terms, "order") == 1, classes %in% c("numeric", "logical", "factor", "ordered", "character")) &&
    all(mapply(identical, fit$contrasts, unname(usual)) == TRUE, lengths(fit$xlevels[names(which(classes == "ordered"))]) <= MOST_ORDERED_LEVELS)
}

as_columns <- function(design, strata) {
  columns <- lapply(seq_len(ncol(design)), function(j) as.double(design[, j]))
  plain_frame(c(setNames(columns, make.unique(as.character(colnames(design)))), strata))
}

# From a model frame. R has evaluated any transformation, and builds the columns of interactions and splines too.
columns_in <- function(fit, frame, design = model.matrix(fit, data = frame)) {
  if (has_plain_terms(fit)) plain_frame(frame[without_backticks(labels(fit$terms))], text_as_factor = TRUE) else as_columns(design, frame[strata_of(fit)])
}

cox_columns <- function(fit, data) {
  if (inherits(fit, "cph")) {
    design <- predict(fit, data, type = "x")
    return(as_columns(`colnames<-`(design, names(fit$coefficients)), if (length(attr(design, "strata"))) list(strat = attr(design, "strata"))))
  }
  terms <- delete.response(fit$terms)
  if (length(absent <- setdiff(all.vars(reformulate(c("1", strata_of(fit)))), c(names(data), ls(environment(terms)))))) {
    not_covered(sprintf("its new rows lack the stratum %s", absent[1]))
  }
  frame <- model.frame(terms, data, xlev = fit$xlevels, na.action = na.pass)
  design <- function() {
    whole <- model.matrix(if (length(strata_of(fit)) && all(attr(terms, "order") == 1)) terms[-match(strata_of(fit), labels(terms))] else `attr<-`(terms, "intercept", 1), frame, contrasts.arg = fit$contrasts[setdiff(names(fit$contrasts), strata_of(fit))])
    whole[, names(fit$coefficients), drop = FALSE]
  }
  columns_in(fit, frame, design())
}

# The start of the record of any call that uses a fit.
using <- function(fit, ...) list(model = cox_key(fit), arguments = list(ill_conditioned = is_ill_conditioned[[cox_key(fit)]], ...))

fit_record <- function(fit, design, X, y, control, arguments, by_row) {
  if (!length(fit$coefficients)) not_covered("it has no covariates")
  if (!any(y$event == 1)) not_covered("it has no events")
  if (fit$iter > control$iter.max) not_covered("R's fit did not converge, and where such a fit ends depends on rounding")
  variances <- diag(if (is.null(fit$naive.var)) fit$var else fit$naive.var)
  is_ill_conditioned[[cox_key(fit)]] <- any(variances * colSums(scale(design, scale = FALSE)^2) > MOST_MAGNIFIED)
  usual <- c(survival::coxph.control()[c("eps", "iter.max", "toler.chol", "timefix")], ties = "efron")
  settings <- c(control, ties = fit$method)[names(usual)]
  list(
    made = cox_key(fit), inputs = c(list(X = X, y = y), by_row),
    arguments = c(using(fit)$arguments, settings[!mapply(function(own, usual) is.null(own) || own == usual, settings, usual)], arguments),
    outputs = list(
      coefficients = unname(fit$coefficients), standard_errors = unname(sqrt(diag(fit$var))), log_likelihood = fit$loglik, iterations = fit$iter,
      tests = if (!is.null(fit$wald.test)) unname(c(2 * diff(fit$loglik), fit$wald.test, fit$score)),
      linear_predictors = if (length(fit$linear.predictors)) as.vector(fit$linear.predictors), residuals = if (length(fit$residuals)) as.vector(fit$residuals)
    ),
    not_judged = "the covariances of the coefficients"
  )
}

refuse_other_models <- function(call, ties, offset) {
  if (ties == "exact") not_covered("pyimpl has no exact rule for ties")
  if (any(offset != 0)) not_covered("pyimpl's Cox model takes no offset")
  refuse_given(call, "init")
}

# pec repeats a model's call on other rows. `columns` and `settings` tell its recorder how to follow that.
REFITS <- list(
  key = cox_key, columns = cox_columns, is_approximate = TRUE,
  repeatable = c("formula", "data", "x", "y", "model", "surv", "se.fit", "time.inc", "na.action", "ties", "method", "singular.ok"),
  settings = function(fit) list(names(fit$coefficients), fit$method, attr(fit$terms, "predvars"), fit$Design$parms, isTRUE(fit$iter <= if (inherits(fit, "cph")) 10 else 20)),
  outcome = function(fit, data) eval(fit$terms[[2]], data, environment(fit$terms))
)

recorders[["survival::coxph"]] <- list(refits = REFITS, record = function(call) {
  fit <- call$result
  frame <- call$frame
  y <- surv_frame(model.response(frame$mf))
  if (length(frame$timetrans)) not_covered("pyimpl has no time-varying covariates")
  if (any(frame$pterms)) not_covered("pyimpl has no penalised Cox model")
  refuse_other_models(call, fit$method, model.offset(frame$mf))
  is_robust <- !is.null(fit$naive.var)
  cluster <- if (is_robust && anyDuplicated(frame$cluster)) as.double(frame$cluster)
  is_robust_anyway <- !is.null(cluster) || any(frame$weights %% 1 != 0)
  record <- fit_record(
    fit, frame$X, columns_in(fit, frame$mf, frame$X), y, frame$control,
    list(strata = if (length(strata_of(fit))) as.list(strata_of(fit)), robust = if (is_robust != is_robust_anyway) is_robust, nocenter = if (!identical(frame$nocenter, c(-1, 0, 1))) as.list(c(frame$nocenter, NaN))),
    list(sample_weight = if (!is.null(frame$weights)) as.double(frame$weights), cluster = cluster)
  )
  # A matrix product can round equal rows differently, and R's concordance then takes them for unequal.
  ties_are_kept <- sum(!duplicated(fit$linear.predictors)) == sum(!duplicated(frame$X)) && !record$arguments$ill_conditioned && !anyNA(fit$coefficients)
  record$outputs$c_index <- if (ties_are_kept) unname(fit$concordance["concordance"])
  record$outputs$c_index_error <- if (ties_are_kept && is.null(cluster)) unname(fit$concordance["std"])
  record$not_judged <- c(record$not_judged, if (!ties_are_kept) "its concordance" else if (!is.null(cluster)) "the standard error of its concordance")
  record$notes <- if (!has_plain_terms(fit)) "R built the columns of its terms, and pyimpl fitted those."
  record
})

recorders[["rms::cph"]] <- list(refits = REFITS, record = function(call) {
  fit <- call$result
  frame <- call$frame
  if (!inherits(fit, "cph") || isTRUE(fit$fail)) not_covered("R made no fit")
  y <- surv_frame(frame$Y)
  refuse_other_models(call, fit$method, frame$offset)
  refuse_given(call, "type", "vartype")
  if (frame$robust) not_covered("pyimpl does not take its argument robust")
  strata <- if (length(frame$Strata)) list(strat = frame$Strata)
  record <- fit_record(
    fit, frame$X, as_columns(frame$X, strata), y, list(eps = frame$eps, iter.max = frame$iter.max, toler.chol = frame$tol, timefix = FALSE),
    list(strata = if (length(strata)) list("strat"), robust = if (any(frame$weights %% 1 != 0)) FALSE, nocenter = list(NaN)),
    list(sample_weight = if (length(frame$weights)) as.double(frame$weights))
  )
  record$not_judged <- c(record$not_judged, "its indexes of discrimination")
  c(record, notes = "R built the columns of its terms, and pyimpl fitted those.")
})

recorders[["survival::predict.coxph"]] <- list(force = "object", record = function(call) {
  fit <- call$given$object
  frame <- call$frame
  if (frame$type == "terms") not_covered("pyimpl does not predict term by term")
  refuse_given(call, "collapse")
  predicted <- as.vector(if (frame$se.fit) call$result$fit else call$result)
  type <- if (frame$survival) "survival" else frame$type
  record <- using(fit, type = type, reference = frame$reference)
  if (is.null(newdata <- call$given$newdata)) {
    if (frame$type == "expected") not_covered("pyimpl predicts expected events only for new rows")
    if (!frame$use.x && anyNA(fit$coefficients) && isTRUE(record$arguments$ill_conditioned)) not_covered("R hands back predictors that include a coefficient which it reports as missing")
    if (inherits(fit$na.action, "exclude")) predicted <- predicted[-fit$na.action]
  } else {
    record$inputs <- list(X_new = cox_columns(fit, newdata), times = if (frame$type == "expected") as.double(frame$newy[, 1]))
    if (length(predicted) != nrow(record$inputs$X_new)) not_covered("its na.action dropped some of the new rows")
    if (frame$type == "expected" && (anyNA(record$inputs, TRUE) || anyNA(fit$coefficients))) not_covered("a value or a coefficient is missing")
  }
  c(record, list(outputs = list(predicted = predicted), not_judged = if (frame$se.fit) "the standard errors"))
})

# R gives a new row that names no stratum a curve in each.
in_each_stratum <- function(fit, frame) {
  strata <- levels(frame$strata)
  rows <- rep(seq_len(nrow(frame$mf2)), each = length(strata))
  repeated <- frame$mf2[rows, , drop = FALSE]
  repeated[[strata_of(fit)]] <- factor(rep_len(strata, length(rows)), strata)
  columns_in(fit, repeated, frame$x2[rows, , drop = FALSE])
}

recorders[["survival::survfit.coxph"]] <- list(force = "formula", record = function(call) {
  fit <- call$given$formula
  frame <- call$frame
  found <- call$result
  if (inherits(fit, "cph")) not_covered("it was given a fit of rms")
  if (frame$stype != 2 || frame$ctype != 1 + (fit$method == "efron")) not_covered("pyimpl's curve is always that of the fit's own rule for ties")
  if (frame$individual) not_covered("pyimpl has no time-varying covariates")
  refuse_given(call, "start.time")
  if (length(found$surv) > MOST_CELLS) not_covered("its curves hold more than 2 million values")
  has_limits <- frame$conf.type != "none"
  X <- if (is.null(call$given$newdata)) NULL else if (length(strata_of(fit)) == 1 && !frame$found.strata) in_each_stratum(fit, frame) else cox_columns(fit, frame$newdata)
  every <- function(values) rep_len(as.double(values), length(found$surv))
  c(using(fit, conf_type = if (has_limits && frame$conf.type != "log") frame$conf.type, conf_int = if (has_limits && frame$conf.int != 0.95) frame$conf.int, censor = frame$censor), list(
    inputs = list(X_new = X),
    outputs = c(
      lapply(list(times = found$time, at_risk = found$n.risk, events = found$n.event, cumulative_hazard = found$cumhaz, survival = found$surv), every),
      lapply(Filter(length, list(standard_error = found$std.err, lower = found$lower, upper = found$upper)), every)
    )
  ))
})

recorders[["survival::basehaz"]] <- list(force = "fit", record = function(call) {
  fit <- call$given$fit
  found <- call$result
  if (inherits(fit, "cph")) not_covered("it was given a fit of rms")
  hazard <- as.double(unlist(found[startsWith(names(found), "hazard")]))
  c(using(fit, centered = as.logical(call$frame$centered)), list(
    inputs = list(X_new = if (!is.null(call$given$newdata)) cox_columns(fit, call$given$newdata)),
    outputs = list(times = rep_len(as.double(found$time), length(hazard)), cumulative_hazard = hazard)
  ))
})

recorders[["survival::cox.zph"]] <- list(force = "fit", record = function(call) {
  fit <- call$given$fit
  frame <- call$frame
  if (inherits(fit, "cph")) not_covered("it was given a fit of rms")
  if (!is.character(frame$transform)) not_covered("pyimpl takes a transform by its name, and no function")
  if (frame$singledf) not_covered("pyimpl does not take its argument singledf")
  terms <- if (!frame$terms) FALSE else if (!has_plain_terms(fit)) lapply(fit$assign, function(own) as.list(names(fit$coefficients)[own]))
  c(using(fit, transform = frame$transform, terms = terms, labels = as.list(rownames(call$result$table))), list(
    outputs = list(df = unname(call$result$table[, "df"]), statistic = unname(call$result$table[, "chisq"]), p_value = unname(call$result$table[, "p"])),
    not_judged = "the scaled Schoenfeld residuals"
  ))
})

curves_recorder <- function(is_risk) list(force = c("object", "newdata"), record = function(call) {
  fit <- call$given$object
  if (length(setdiff(ls(call$given), c("object", "newdata", "times"))) || (is_risk && length(dots_of(call)))) not_covered("pyimpl does not take its further arguments")
  X <- cox_columns(fit, call$given$newdata)
  times <- as.double(call$given$times)
  if (anyNA(X)) not_covered("its new rows have missing values")
  shown <- curve_rows(nrow(X))
  c(using(fit, is_risk = is_risk), list(
    inputs = list(X_new = X, times = times), outputs = list(curve_rows = shown, predicted = matrix(call$result, nrow(X))[shown, , drop = FALSE]),
    not_judged = if (length(shown) < nrow(X)) "the curves of all but 200 rows"
  ))
})

recorders[["pec::predictSurvProb.coxph"]] <- curves_recorder(FALSE)
recorders[["riskRegression::predictRisk.coxph"]] <- curves_recorder(TRUE)
recorders[["pec::predictSurvProb.cph"]] <- modifyList(curves_recorder(FALSE), list(record = function(call) {
  refuse_rounded_times(call$given$object, call$given$times)
  recorders[["pec::predictSurvProb.coxph"]]$record(call)
}))

refuse_rounded_times <- function(fit, times) {
  known <- sort(unlist(fit$time))
  if (any(findInterval(times, known) != findInterval(times + 1e-6, known))) not_covered("rms reads its curves 1e-6 after each time, which matters here")
}
recorders[["rms::cph"]]$refits$check_times <- refuse_rounded_times
