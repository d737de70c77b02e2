# The steps of an analysis that draw random numbers. Each takes the state, which it may change. See script.py.

run_script <- function(steps, frame, seed, sample_kind, packages) {
  for (package in packages) suppressPackageStartupMessages(library(package, character.only = TRUE))
  start_stream(seed, sample_kind)
  state <- list2env(list(frame = frame, rows = list(train = seq_len(nrow(frame)))))
  lapply(steps, function(step) do.call(get(paste0("run_", step$do)), c(list(state), step$arguments)))
}

run_seed <- function(state, seed) set.seed(seed)

run_split <- function(state, size, drawn) {
  picked <- sample(nrow(state$frame), size)
  others <- seq_len(nrow(state$frame))[-picked]
  state$rows <- if (drawn == "train") list(train = picked, test = others) else list(train = others, test = picked)
  list(train_rows = length(state$rows$train), test_rows = length(state$rows$test))
}

run_fit <- function(state, model, r_function, settings, summary) {
  state$model <- r_function
  state$settings <- settings
  # "call" is never read, and keeps the list from being empty, which would ask for everything.
  state$data <- list(train = state$frame[state$rows$train, ], wanted = c("call", unlist(summary)))
  state$grown <- fit_model(r_function, state$data, settings)
  read_fit(state, state$data)
}

run_later <- function(state, step, arguments) {
  outputs <- do.call(get(paste0("step_", step)), c(list(state$grown), arguments))
  if (length(outputs)) outputs else read_fit(state, state$data)
}

run_predict <- function(state, on, wanted) {
  rows <- state$rows[[on]]
  outputs <- read_fit(state, list(train = state$data$train, test = state$frame[rows, ], wanted = unlist(wanted)))
  c(outputs, list(rows = rows, train_rows = state$rows$train))
}

read_fit <- function(state, data) read_model(state$model, state$grown, data, state$settings)[-1]
