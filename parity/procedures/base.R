# Shared by the R side of every procedure.

run_case <- function(r_function, packages, data, arguments, seed, state = NULL, wanted = NULL) {
  # A case may not need every package of its procedure, so one that is absent matters only if the case fails.
  absent <- Filter(function(package) !nzchar(system.file(package = package)), unlist(packages))
  for (package in setdiff(packages, absent)) suppressPackageStartupMessages(library(package, character.only = TRUE))
  start_stream(seed, arguments$sample_kind, state)
  data$wanted <- unlist(wanted)
  is_model <- exists(paste0(r_function, "_read"))
  result <- withCallingHandlers(
    if (is_model) read_model(r_function, fit_model(r_function, data, arguments), data, arguments) else get(r_function)(data, arguments),
    error = function(error) if (length(absent)) stop(conditionMessage(error), " (not installed in this R: ", toString(absent), ")")
  )
  result$call <- paste(vapply(c(result$call), deparse1, ""), collapse = "; ")
  Filter(Negate(is.null), result)
}

start_stream <- function(seed, sample_kind = NULL, state = NULL) {
  # R warns that the old sampler is not uniform, which is the reason for asking for it.
  if (!is.null(sample_kind)) suppressWarnings(RNGkind(sample.kind = sample_kind))
  set.seed(seed)
  # The word 2^31 is R's NA, and is meant to become it.
  if (!is.null(state)) assign(".Random.seed", suppressWarnings(as.integer(state)), globalenv())
}

# A model's fit is an environment that holds `call` and `fit`, so that a later step can change it.
fit_model <- function(model, data, arguments) get(paste0(model, "_fit"))(data, arguments)

read_model <- function(model, grown, data, arguments) {
  outputs <- Filter(Negate(is.null), get(paste0(model, "_read"))(grown, data, arguments))
  c(list(call = grown$call), if (is.null(data$wanted)) outputs else outputs[names(outputs) %in% data$wanted])
}

# Whether any of these outputs is asked for. A reader skips the costly work for the rest.
wants <- function(data, ...) is.null(data$wanted) || any(c(...) %in% data$wanted)

# The same for the outputs that a model gives only on request.
requests <- function(data, ...) any(c(...) %in% data$wanted)

# Adds arguments to a quoted call as values. A NULL leaves R's default in place.
with_arguments <- function(call, arguments) {
  as.call(c(as.list(call), Filter(Negate(is.null), lapply(arguments, unlist))))
}

# Predictors become x1, x2, ..., so that no name of the user's reaches a formula.
with_plain_names <- function(frame, outcome = c("time", "event")) {
  is_predictor <- !names(frame) %in% outcome
  names(frame)[is_predictor] <- paste0("x", seq_len(sum(is_predictor)))
  frame
}

# rms refuses ordered factors. Their coding makes no difference to the fitted weights.
without_order <- function(frame) {
  frame[] <- lapply(frame, function(column) if (is.ordered(column)) factor(column, ordered = FALSE) else column)
  frame
}

predictor_names <- function(frame, outcome = c("time", "event")) setdiff(names(frame), outcome)

formula_for <- function(frame) reformulate(predictor_names(frame), quote(Surv(time, event)))

# For frames that have the outcome in the column `y`.
plain_predictors <- function(frame) {
  x <- frame[names(frame) != "y"]
  setNames(x, paste0("x", seq_along(x)))
}

original_names <- function(frame) setNames(setdiff(names(frame), "y"), names(plain_predictors(frame)))

# As data.frame, which takes a millisecond over checks that these columns do not need.
table_of <- function(...) {
  columns <- list(...)
  n <- max(lengths(columns))
  structure(lapply(columns, function(column) rep_len(as.vector(column), n)), class = "data.frame", row.names = c(NA, -n))
}

joined_levels <- function(levels) paste(levels, collapse = ", ")

# Changes if exp, log or sum round otherwise than where this is compared.
arithmetic <- function() {
  x <- seq_len(20000) / 1024
  checksum <- function(values) sum(as.integer(writeBin(values, raw(), endian = "little")))
  c(checksum(exp(x - 10)), checksum(log(x)), checksum(sum(c(1, 2^-53, 2^-53, rep(2^-65, 2^14)))))
}
