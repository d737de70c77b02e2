# Data frames have the outcome in the column `y`.

plain_predictors <- function(frame) {
  x <- frame[names(frame) != "y"]
  setNames(x, paste0("x", seq_along(x)))
}

original_names <- function(frame) setNames(setdiff(names(frame), "y"), names(plain_predictors(frame)))

joined_levels <- function(levels) paste(levels, collapse = ", ")

# Changes if exp, log or sum round otherwise than where this is compared.
arithmetic <- function() {
  x <- seq_len(20000) / 1024
  checksum <- function(values) sum(as.integer(writeBin(values, raw(), endian = "little")))
  c(checksum(exp(x - 10)), checksum(log(x)), checksum(sum(c(1, 2^-53, 2^-53, rep(2^-65, 2^14)))))
}

ada_call <- function(arguments) {
  controls <- c("maxdepth", "cp", "minsplit", "minbucket", "xval", "maxcompete", "maxsurrogate", "usesurrogate", "surrogatestyle")
  own <- arguments[setdiff(names(arguments), c(controls, "sample_kind"))]
  call <- with_arguments(quote(ada(x, y)), setNames(own, chartr("_", ".", names(own))))
  call$control <- with_arguments(quote(rpart.control()), modifyList(list(minsplit = 20), arguments[names(arguments) %in% controls]))
  call
}

squared_improvements <- function(fit, nodes, names) {
  used <- nodes$improve * if (fit$model$lossObj$type == "gentle") nodes$risk else 1
  vapply(names, function(name) sum(used[nodes$variable == name]^2) / fit$iter, 0)
}

adaboost <- function(data, arguments) {
  use_sample_kind(arguments)
  x <- plain_predictors(data$train)
  y <- data$train$y
  call <- ada_call(arguments)
  fit <- eval(call)
  outputs <- list(
    call = call, arithmetic = arithmetic(),
    alpha = fit$model$alpha, train_score = unname(fit$model$F[[1]]), weights = unname(fit$model$lw),
    train_error = fit$model$errs[, 1], train_kappa = fit$model$errs[, 2], oob_error = fit$model$oob.str$oobm.err,
    # varplot fails when there is a single predictor.
    varplot = if (ncol(x) > 1 && wants(data, "varplot")) varplot(fit, FALSE, "scores", ncol(x))[names(x)]
  )
  if (wants(data, "nodes", "importance")) {
    tables <- lapply(seq_len(fit$iter), function(tree) rpart_tables(fit, tree, x, original_names(data$train)))
    splits <- do.call(rbind, lapply(tables, `[[`, "splits"))
    nodes <- do.call(rbind, lapply(tables, `[[`, "nodes"))
    outputs <- c(outputs, list(
      nodes = nodes[setdiff(names(nodes), c("risk", "estimate", "improve"))],
      node_risk = nodes$risk, node_estimate = nodes$estimate, node_improve = nodes$improve,
      splits = splits[names(splits) != "improve"], split_improve = splits$improve,
      importance = squared_improvements(fit, nodes, original_names(data$train))
    ))
  }
  if (!is.null(data$test)) {
    test <- plain_predictors(data$test)
    predicted <- function(name, ...) if (wants(data, name)) as.vector(predict(fit, test, ...))
    outputs$new_score <- predicted("new_score", type = "F")
    outputs$new_class <- predicted("new_class")
    if (wants(data, "new_probability")) outputs$new_probability <- unname(predict(fit, test, type = "probs"))
    outputs$new_halfway_score <- predicted("new_halfway_score", type = "F", n.iter = ceiling(fit$iter / 2))
  }
  c(outputs, list(next_uniform = runif(1)))
}

rpart_tables <- function(fit, index, x, names) {
  tree <- fit$model$trees[[index]]
  frame <- tree$frame
  is_split <- frame$var != "<leaf>"
  counts <- is_split + frame$ncompete + frame$nsurrogate
  node <- rep(seq_along(counts), counts)
  place <- sequence(counts) - 1
  stored <- if (is.null(tree$splits)) matrix(0, 0, 4, dimnames = list(NULL, c("count", "ncat", "improve", "index"))) else tree$splits
  variable <- as.character(rownames(stored))
  by_levels <- vapply(x, function(column) is.factor(column) && !is.ordered(column), NA)[variable] | stored[, "ncat"] > 1
  levels_sent <- function(side) vapply(seq_along(node), function(i) {
    if (by_levels[i]) joined_levels(levels(x[[variable[i]]])[tree$csplit[stored[i, "index"], seq_len(stored[i, "ncat"])] == side]) else ""
  }, "")
  rules <- data.frame(
    variable = unname(names[variable]), left = c("<", ">=", "in")[1 + (stored[, "ncat"] > 0) + by_levels],
    cut = replace(unname(stored[, "index"]), by_levels, NA), levels = levels_sent(1), right_levels = levels_sent(3),
    improve = unname(stored[, "improve"])
  )
  own <- rules[ifelse(is_split, cumsum(counts) - counts + 1, NA_integer_), ]
  own[!is_split, c("variable", "left", "levels", "right_levels")] <- ""
  estimate <- switch(fit$model$lossObj$type, discrete = 2 * frame$yval - 3, real = frame$yval2[, 5], gentle = frame$yval)
  role <- c("split", "competitor", "surrogate")[1 + (place > 0) + (place > frame$ncompete[node])]
  list(
    nodes = data.frame(tree = index, own, size = frame$n, risk = frame$dev, estimate = estimate),
    splits = data.frame(tree = rep(index, length(node)), node = node, role = role, rules)
  )
}

grow_tree <- function(frame, arguments) {
  train <- cbind(y = frame$y, plain_predictors(frame))
  # nobs only sets how many nodes R makes room for. With too few it writes past the end, and may crash later.
  room <- list(nobs = nrow(train) * max(10, arguments$minsize, 2 * arguments$mincut))
  control <- with_arguments(quote(tree.control()), c(room, arguments[names(arguments) %in% c("mincut", "minsize", "mindev")]))
  call <- bquote(tree(y ~ ., train, control = .(control), model = TRUE))
  if (identical(arguments$na_action, "pass")) call$na.action <- quote(na.pass)
  list(call = call, fit = eval(call))
}

prune_by_cross_validation <- function(grown, method, folds) {
  fit <- grown$fit
  pruner <- if (method == "misclass") quote(prune.misclass) else quote(prune.tree)
  validate <- with_arguments(bquote(cv.tree(fit, FUN = .(pruner))), list(K = folds))
  cv <- eval(validate)
  prune <- bquote(.(pruner)(fit, best = .(min(cv$size[cv$dev == min(cv$dev)]))))
  # A tree pruned to its root has lost the class that predict needs.
  list(call = c(grown$call, validate, prune), cv_dev = cv$dev, fit = structure(eval(prune), class = "tree"))
}

classification_tree <- function(data, arguments) {
  use_sample_kind(arguments)
  grown <- grow_tree(data$train, arguments)
  fit <- grown$fit
  outputs <- list(call = grown$call, arithmetic = arithmetic())
  if (nrow(fit$frame) > 1) {
    outputs <- c(outputs, misclass = prune.misclass(fit)[1:3], deviance = prune.tree(fit)[1:3])
  }
  if (!is.null(arguments$prune)) {
    pruned <- prune_by_cross_validation(grown, arguments$prune, arguments$folds)
    outputs <- modifyList(outputs, pruned[c("call", "cv_dev")])
    fit <- pruned$fit
  }
  outputs <- c(outputs, tree_tables(fit, original_names(data$train)))
  if (!is.null(data$test)) {
    test <- plain_predictors(data$test)
    outputs$new_probability <- unname(predict(fit, test))
    outputs$new_class <- as.character(predict(fit, test, type = "class"))
  }
  c(outputs, list(next_uniform = runif(1)))
}

tree_tables <- function(fit, names) {
  frame <- fit$frame
  variable <- as.character(frame$var)
  labels <- frame$splits
  levels_sent <- function(side) vapply(seq_along(variable), function(i) {
    if (!startsWith(labels[i, side], ":")) return("")
    joined_levels(attr(fit, "xlevels")[[variable[i]]][match(strsplit(labels[i, side], "")[[1]][-1], c(letters, 0:5))])
  }, "")
  nodes <- data.frame(
    tree = 1L, variable = unname(c(names, "<leaf>" = "")[variable]),
    left = c("", "<", "in")[1 + startsWith(labels[, 1], "<") + 2 * startsWith(labels[, 1], ":")],
    cut = as.numeric(ifelse(startsWith(labels[, 1], "<"), substring(labels[, 1], 2), NA)),
    levels = levels_sent(1), right_levels = levels_sent(2), size = frame$n
  )
  number <- as.numeric(rownames(frame))
  list(
    nodes = nodes, node_improve = frame$dev - (frame$dev[match(2 * number, number)] + frame$dev[match(2 * number + 1, number)]),
    node_label = as.character(frame$yval), node_deviance = frame$dev, node_probability = unname(frame$yprob)
  )
}

classification_table <- function(data, arguments) {
  is_positive <- function(labels) factor(labels == arguments$positive, c(FALSE, TRUE))
  call <- quote(table(is_positive(data$scored$predicted), is_positive(data$scored$y)))
  counts <- eval(call)
  rate <- function(count, total) {
    if (total == 0) return(rep(NA_real_, 3))
    c(count / total, binom.test(count, total, conf.level = c(arguments$confidence, 0.95)[1])$conf.int)
  }
  by_chance <- sum(rowSums(counts) * colSums(counts)) / sum(counts)^2
  list(
    call = c(call, quote(binom.test(count, total))), counts = unclass(counts),
    rates = rbind(
      rate(counts[1, 2] + counts[2, 1], sum(counts)), rate(counts[2, 2], sum(counts[, 2])), rate(counts[1, 1], sum(counts[, 1])),
      rate(counts[2, 2], sum(counts[2, ])), rate(counts[1, 1], sum(counts[1, ]))
    ),
    kappa = (sum(diag(counts)) / sum(counts) - by_chance) / (1 - by_chance)
  )
}
