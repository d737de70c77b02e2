# The steps of an analysis. Each takes the state, which it may change, and returns its outputs. See script.py.

run_script <- function(steps, frame, seed, sample_kind, packages) {
  for (package in packages) suppressPackageStartupMessages(library(package, character.only = TRUE))
  use_sample_kind(list(sample_kind = sample_kind))
  set.seed(seed)
  state <- list2env(list(frame = frame, rows = list(train = seq_len(nrow(frame)))))
  lapply(steps, function(step) do.call(get(paste0("step_", step$do)), c(list(state), step$arguments)))
}

step_seed <- function(state, seed) set.seed(seed)

step_split <- function(state, size, drawn) {
  picked <- sample(nrow(state$frame), size)
  others <- seq_len(nrow(state$frame))[-picked]
  state$rows <- if (drawn == "train") list(train = picked, test = others) else list(train = others, test = picked)
  list(train_rows = length(state$rows$train), test_rows = length(state$rows$test))
}

step_fit <- function(state, model, settings) {
  state$model <- model
  train <- state$frame[state$rows$train, ]
  if (model == "tree") {
    state$folds <- c(settings$folds, 10)[1]
    state$fit <- state$whole <- grow_tree(train, settings)$fit
    return(tree_summary(state$fit))
  }
  if (model == "adaboost") {
    state$fit <- eval(ada_call(settings), list(x = plain_predictors(train), y = train$y))
    return(NULL)
  }
  train <- with_plain_names(train)
  call <- forest_call(if (model == "forest") settings else saturated_tree(train, settings))
  state$fit <- eval(call)
  state$na_action <- c(call$na.action, "na.omit")[1]
  list(leaves = mean(state$fit$leaf.count))
}

tree_summary <- function(fit) {
  leaves <- fit$frame[fit$frame$var == "<leaf>", ]
  n <- fit$frame$n[1]
  right <- sum(round(leaves$n * apply(leaves$yprob, 1, max)))
  list(leaves = nrow(leaves), deviance = sum(leaves$dev), df = n - nrow(leaves), misclassified = n - right)
}

step_cross_validate <- function(state, method) {
  pruner <- if (method == "misclass") quote(prune.misclass) else quote(prune.tree)
  state$cv <- eval(bquote(cv.tree(state$whole, FUN = .(pruner), K = state$folds)))
  list(sizes = state$cv$size, losses = state$cv$dev)
}

step_prune <- function(state, method, best = NULL) {
  if (is.null(best)) best <- min(state$cv$size[state$cv$dev == min(state$cv$dev)])
  state$fit <- structure(prune.tree(state$whole, best = best, method = method), class = "tree")
  tree_summary(state$fit)
}

step_minimal_depth <- function(state) {
  found <- max.subtree(state$fit)
  list(depths = unname(found$order[, 1][predictor_names(with_plain_names(state$frame))]), threshold = found$threshold)
}

step_predict <- function(state, on, curves) {
  rows <- state$rows[[if (on == "test") "test" else "train"]]
  new <- state$frame[rows, ]
  if (state$model == "tree") {
    return(list(rows = rows, class = as.character(predict(state$fit, plain_predictors(new), type = "class"))))
  }
  if (state$model == "adaboost") return(list(rows = rows, class = ada_classes(state$fit, new)))
  predicted <- if (on == "oob") state$fit else predict(state$fit, with_plain_names(new), na.action = state$na_action)
  part <- function(name) predicted[[paste0(name, if (on == "oob") ".oob")]]
  known <- !is.na(part("predicted"))
  # R leaves incomplete rows out, unless it imputes them.
  if (predicted$n < length(rows)) rows <- rows[match(rownames(predicted$xvar), rownames(new))]
  outputs <- list(rows = rows[known], risk = as.vector(part("predicted"))[known], train_rows = state$rows$train)
  if (!curves) return(outputs)
  c(outputs, list(times = predicted$time.interest, survival = matrix(part("survival"), predicted$n)[known, , drop = FALSE]))
}
