RPART_CONTROLS <- c("maxdepth", "cp", "minsplit", "minbucket", "xval", "maxcompete", "maxsurrogate", "usesurrogate", "surrogatestyle")

rpart_fit <- function(data, arguments, outcome, method) {
  x <- data$train[!names(data$train) %in% outcome]
  names <- setNames(names(x), paste0("x", seq_along(x)))
  train <- cbind(data$train[outcome], setNames(x, names(names)))
  case_weights <- data$weights
  train$case_offset <- data$offset
  folds <- data$xval
  formula <- reformulate(c(names(names), if (!is.null(data$offset)) "offset(case_offset)"), if (method == "exp") quote(survival::Surv(time, event)) else "y")
  call <- bquote(rpart(.(formula), train, method = .(method), model = TRUE, y = TRUE))
  if (!is.null(case_weights)) call$weights <- quote(case_weights)
  loss <- if (!is.null(arguments[["loss"]])) rpart_loss(arguments[["loss"]])
  parms <- Filter(length, list(prior = unlist(arguments$prior), loss = loss, split = arguments[["split"]], shrink = arguments$shrink, method = arguments$error))
  if (length(parms) && method != "anova") call$parms <- parms
  call <- with_arguments(call, arguments[names(arguments) %in% c(RPART_CONTROLS, "cost")])
  if (!is.null(folds)) call$xval <- quote(folds)
  fit <- eval(call)
  list2env(list(call = call, fit = fit, whole = fit, train = train, names = names, cross_validate = rpart_errors, prune = rpart_prune))
}

rpart_loss <- function(loss) if (is.matrix(loss)) loss else matrix(unlist(loss), length(loss), byrow = TRUE)

rpart_survival_fit <- function(data, arguments) rpart_fit(data, arguments, c("time", "event"), "exp")
rpart_regression_fit <- function(data, arguments) rpart_fit(data, arguments, "y", c(arguments[["method"]], "anova")[1])
rpart_classification_fit <- function(data, arguments) rpart_fit(data, arguments, "y", "class")

# rpart cross-validates as it fits, so this step draws nothing.
rpart_errors <- function(grown, method) {
  table <- grown$whole$cptable
  if (ncol(table) < 4) stop("the tree was fitted without cross-validation")
  list(sizes = unname(rev(table[, "nsplit"] + 1)), losses = unname(rev(table[, "xerror"])))
}

rpart_prune <- function(grown, method, best = NULL) {
  table <- grown$whole$cptable
  row <- if (is.null(best)) which.min(table[, "xerror"]) else c(which(table[, "nsplit"] + 1 >= best), nrow(table))[1]
  grown$fit <- prune(grown$whole, table[row, "CP"])
  NULL
}

# All that a fit holds. `x` has its predictors, and `names` says what to call each.
rpart_outputs <- function(fit, x, names) {
  frame <- fit$frame
  table <- unname(fit$cptable)
  importance <- setNames(numeric(length(names)), names(names))
  importance[names(fit$variable.importance)] <- fit$variable.importance
  outputs <- c(rpart_tables(list(fit), x, names), list(
    node_number = as.numeric(rownames(frame)), node_weight = frame$wt, node_complexity = frame$complexity,
    cp = table[, 1], nsplit = table[, 2], rel_error = table[, 3], importance = unname(importance), where = unname(fit$where)
  ))
  if (ncol(table) > 3) outputs <- c(outputs, list(xerror = table[, 4], xstd = table[, 5]))
  if (fit$method != "class") return(c(outputs, list(node_estimate = frame$yval, node_events = if (fit$method != "anova") unname(frame$yval2[, 2]))))
  c(outputs, list(node_label = attr(fit, "ylevels")[frame$yval], node_probability = rpart_by_class(fit, 1), node_counts = rpart_by_class(fit, 0)))
}

# Each node's counts, or probabilities, with a column for every level. rpart leaves out those after the last that occurs.
rpart_by_class <- function(fit, half) {
  n <- length(fit$parms$prior)
  unname(cbind(fit$frame$yval2[, 1 + half * n + seq_len(n), drop = FALSE], matrix(0, nrow(fit$frame), length(attr(fit, "ylevels")) - n)))
}

rpart_read <- function(grown, data, arguments, predictions) {
  fit <- grown$fit
  is_leaf <- fit$frame$var == "<leaf>"
  outputs <- list(arithmetic = if (wants(data, "arithmetic")) arithmetic())
  if (wants(data, "nodes", "xerror", "xstd", "rel_error", "importance")) outputs <- c(outputs, rpart_outputs(fit, grown$train[names(grown$names)], grown$names))
  if (requests(data, "leaves", "deviance")) outputs <- c(outputs, leaves = sum(is_leaf), deviance = sum(fit$frame$dev[is_leaf]))
  if (!is.null(data$test)) outputs <- c(outputs, predictions(fit, cbind(setNames(data$test[grown$names], names(grown$names)), case_offset = 0)))
  if (nrow(fit$frame) > 1 && wants(data, "pruned_nodes")) {
    smaller <- prune(fit, fit$cptable[ceiling(nrow(fit$cptable) / 2), "CP"])
    own <- rpart_outputs(smaller, grown$train[names(grown$names)], grown$names)
    outputs <- c(outputs, list(pruned_nodes = own$node_number, pruned_cp = own$cp, pruned_importance = own$importance, pruned_where = own$where))
  }
  outputs$next_uniform <- if (wants(data, "next_uniform")) runif(1)
  folds <- rep_len(1:3, length(fit$where))
  if (nrow(fit$frame) > 1 && wants(data, "held_out") && is.null(xpred_flaw(fit, data.matrix(fit$model[names(grown$names)]), model.weights(fit$model), folds))) {
    outputs$held_out <- unname(xpred.rpart(fit, folds))
  }
  outputs
}

# Why xpred.rpart has no one answer for this fit to the predictors `x`, if that is so.
xpred_flaw <- function(fit, x, weights, folds, cp = fit$control$cp) {
  control <- fit$control
  if (!isTRUE(all(cp >= control$cp, control$cp >= 0))) return("below the cp of the fit, R leaves some predictions unwritten")
  # A level that only rows of weight 0 have goes to neither side.
  if (any(weights == 0) && any(lengths(attr(fit, "xlevels")) > 2)) return("R's predictions vary from run to run where a row of weight 0 stays in a node")
  factors <- setdiff(names(attr(fit, "xlevels")), names(which(fit$ordered)))
  is_in_one_fold <- function(name) any(rowSums(table(x[, name], folds) > 0) == 1)
  if (control$maxsurrogate == 0 && control$usesurrogate == 2 && any(vapply(factors, is_in_one_fold, NA))) {
    return("without surrogates, R's predictions vary from run to run for a level that only one fold has")
  }
  if (!all(is.finite(x)) && (control$usesurrogate < 2 || control$maxsurrogate == 0)) "R places the rows that stay in a fold's root by memory that it never wrote"
}

rpart_regression_read <- function(grown, data, arguments) {
  rpart_read(grown, data, arguments, function(fit, test) list(new_prediction = unname(predict(fit, test))))
}

rpart_classification_read <- function(grown, data, arguments) {
  rpart_read(grown, data, arguments, function(fit, test) {
    labels <- as.character(predict(fit, test, type = "class"))
    # predict fails to give probabilities if the last level never occurs, so it is asked for the nodes.
    numbered <- fit
    numbered$frame$yval <- seq_len(nrow(fit$frame))
    probability <- rpart_by_class(fit, 1)[predict(numbered, test, type = "vector"), , drop = FALSE]
    list(new_probability = probability, new_class = labels, new_label = if (requests(data, "new_label")) labels)
  })
}

rpart_survival_read <- function(grown, data, arguments) {
  rpart_read(grown, data, arguments, function(fit, test) {
    outputs <- list(new_mortality = unname(predict(fit, test)))
    if (!wants(data, "new_survival")) return(outputs)
    # As pec::pecRpart does after its fit. It would fail for a new row whose rate no training row has.
    train <- grown$train
    train$rpartFactor <- factor(predict(fit, train))
    if (!all(as.character(outputs$new_mortality) %in% levels(train$rpartFactor))) return(outputs)
    times <- sort(unique(train$time[!is.na(train$event)]))
    curves <- prodlim::prodlim(prodlim::Hist(time, event) ~ rpartFactor, train)
    object <- structure(list(rpart = fit, survfit = curves, levels = levels(train$rpartFactor)), class = "pecRpart")
    survival <- pec::predictSurvProb(object, test, times)
    c(outputs, list(times = times, new_survival = matrix(survival, nrow(test), length(times), byrow = !is.matrix(survival))))
  })
}
