# Shared by the R side of every procedure.

run_case <- function(r_function, packages, data, arguments, seed, wanted = NULL) {
  # A case may not need every package of its procedure, so one that is absent matters only if the case fails.
  absent <- Filter(function(package) !nzchar(system.file(package = package)), unlist(packages))
  for (package in setdiff(packages, absent)) suppressPackageStartupMessages(library(package, character.only = TRUE))
  set.seed(seed)
  data$wanted <- unlist(wanted)
  result <- withCallingHandlers(get(r_function)(data, arguments), error = function(error) {
    if (length(absent)) stop(conditionMessage(error), " (not installed in this R: ", toString(absent), ")")
  })
  result$call <- paste(vapply(c(result$call), deparse1, ""), collapse = "; ")
  if (!is.null(wanted)) result <- result[names(result) %in% c("call", data$wanted)]
  Filter(Negate(is.null), result)
}

# Whether any of these outputs is asked for. A reader skips the costly work for the rest.
wants <- function(data, ...) is.null(data$wanted) || any(c(...) %in% data$wanted)

# Adds arguments to a quoted call as values. A NULL leaves R's default in place.
with_arguments <- function(call, arguments) {
  as.call(c(as.list(call), Filter(Negate(is.null), lapply(arguments, unlist))))
}

# Predictors become x1, x2, ..., so that no name of the user's reaches a formula.
with_plain_names <- function(frame) {
  is_predictor <- !names(frame) %in% c("time", "event")
  names(frame)[is_predictor] <- paste0("x", seq_len(sum(is_predictor)))
  frame
}

# rms refuses ordered factors. Their coding makes no difference to the fitted weights.
without_order <- function(frame) {
  frame[] <- lapply(frame, function(column) if (is.ordered(column)) factor(column, ordered = FALSE) else column)
  frame
}

predictor_names <- function(frame) setdiff(names(frame), c("time", "event"))

formula_for <- function(frame) reformulate(predictor_names(frame), quote(Surv(time, event)))

forest_call <- function(arguments) {
  if (!is.null(arguments$na_action)) arguments$na_action <- sub("^(na[.])?", "na.", arguments$na_action)
  names(arguments) <- chartr("_", ".", names(arguments))
  with_arguments(quote(rfsrc(Surv(time, event) ~ ., data = train, membership = TRUE)), arguments)
}

saturated_tree <- function(train, arguments) {
  saturated <- list(ntree = 1, bootstrap = "none", mtry = ncol(train) - 2, nsplit = 0, nodesize = 1)
  modifyList(saturated, as.list(arguments))
}

use_sample_kind <- function(arguments) {
  # R warns that the old sampler is not uniform, which is the reason for asking for it.
  if (!is.null(arguments$sample_kind)) suppressWarnings(RNGkind(sample.kind = arguments$sample_kind))
}
