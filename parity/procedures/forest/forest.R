# For each family, our name for each thing that it predicts, and the fit's own.
PREDICTIONS <- list(
  surv = c(mortality = "predicted", chf = "chf", survival = "survival"),
  `surv-CR` = c(time_lost = "predicted", chf = "chf", cif = "cif"),
  regr = c(prediction = "predicted"),
  class = c(probability = "predicted", class = "class")
)

forest_fit <- function(data, arguments, formula = quote(Surv(time, event) ~ .)) {
  outcome <- all.vars(formula[[2]])
  train <- with_plain_names(data$train, outcome)
  predictors <- predictor_names(train, outcome)
  own <- arguments[!names(arguments) %in% c("max_subtree", "vimp", "vimp_seed", "nodesizes", "version", "openmp")]
  if (!is.null(own$na_action)) own$na_action <- sub("^(na[.])?", "na.", own$na_action)
  call <- with_arguments(bquote(rfsrc(.(formula), data = train)), setNames(own, chartr("_", ".", names(own))))
  if (wants(data, "inbag", "membership")) call$membership <- TRUE
  samp <- data$samp
  if (!is.null(samp)) {
    forget_case_weights()
    call$samp <- quote(samp)
  }
  # R wants weights only for the rows and columns that it keeps.
  imputes <- identical(call$na.action, "na.impute")
  has_values <- colSums(!is.na(train)) > 0
  if (!is.null(data$case_wt)) {
    case_wt <- as.vector(data$case_wt)
    call$case.wt <- quote(case_wt)
  }
  if (!imputes && length(eval(call$case.wt)) == nrow(train)) {
    case_wt <- eval(call$case.wt)[complete.cases(train[has_values])]
    call$case.wt <- quote(case_wt)
  }
  if (length(call$xvar.wt) == length(predictors)) call$xvar.wt <- call$xvar.wt[has_values[predictors]]
  options(rf.cores = 1) # on several threads, importance depends on which tree finishes first
  start <- .Random.seed
  fit <- eval(call)
  if (any(fit$leaf.count == 0)) stop("rfsrc discarded a tree whose sample had no value to impute from")
  list2env(list(call = call, fit = fit, train = train, predictors = predictors, imputes = imputes, start = start))
}

forest_of_y_fit <- function(data, arguments) forest_fit(data, arguments, quote(y ~ .))

survival_tree_fit <- function(data, arguments, ...) {
  saturated <- list(ntree = 1, bootstrap = "none", mtry = ncol(data$train) - 2, nsplit = 0, nodesize = 1)
  forest_fit(data, modifyList(saturated, as.list(arguments)), ...)
}

forest_read <- function(grown, data, arguments) {
  fit <- grown$fit
  train <- grown$train
  after_fit <- .Random.seed
  # R leaves incomplete rows out. Put each remaining row back in its place.
  kept <- match(rownames(train), rownames(fit$xvar))
  shown <- if (is.null(data$curve_rows)) seq_along(kept) else data$curve_rows
  outputs <- c(list(rows_used = fit$n), if (grown$imputes) imputed_values(fit, train[!is.na(kept), ], ""))
  if (!is.null(fit$time.interest)) outputs <- c(outputs, list(times = fit$time.interest, curve_rows = shown))
  for (name in c("inbag", "membership")) if (wants(data, name)) outputs[[name]] <- t(zero_if_missing(fit[[name]][kept, , drop = FALSE]))
  if (wants(data, "nodes", grep("^leaf_", data$wanted, value = TRUE))) {
    outputs$nodes <- node_table(fit, setNames(predictor_names(data$train, fit$yvar.names), grown$predictors))
    outputs <- c(outputs, leaf_estimates(fit, outputs$nodes, is.null(data$without_leaf_curves) && wants(data, "leaf_chf")))
  }
  predictions <- names(PREDICTIONS[[fit$family]])
  if (wants(data, predictions)) outputs <- c(outputs, ensemble(fit, "", "", kept, shown))
  if (!is.null(fit$predicted.oob)) {
    if (wants(data, paste0("oob_", c(predictions, "label")))) outputs <- c(outputs, ensemble(fit, ".oob", "oob_", kept, shown))
    outputs <- c(outputs, oob_errors(fit))
  }
  if (!is.null(data$test) && wants(data, paste0("new_", c(predictions, "label", "error", "imputed", "imputed_outcome")), "next_uniform")) {
    outputs <- c(outputs, new_predictions(grown, data))
    if (fit$family == "class" && wants(data, "next_uniform")) outputs$next_uniform <- runif(1)
  }
  if (!is.null(data$wanted)) {
    error <- if (is.null(fit$predicted.oob)) NA_real_ * seq_len(n_errors(fit)) else outputs$oob_error
    outputs <- c(outputs, list(leaves = mean(fit$leaf.count), error = error, mse = error, new_label = outputs[["new_class"]], oob_label = outputs[["oob_class"]]))
  }
  if (!is.null(arguments[["vimp"]])) assign(".Random.seed", after_fit, globalenv()) # as if straight after the fit
  c(outputs, on_variables(fit, grown$predictors, arguments))
}

forest_of_y_read <- forest_read

survival_tree_read <- function(grown, data, arguments) {
  outputs <- forest_read(grown, data, arguments)
  if (requests(data, "risk_by_size")) {
    outputs$risk_by_size <- do.call(rbind, lapply(arguments$nodesizes, function(size) {
      assign(".Random.seed", grown$start, globalenv())
      new_predictions(survival_tree_fit(data, modifyList(arguments, list(nodesize = size))), data)$new_mortality
    }))
  }
  outputs[setdiff(names(outputs), c("inbag", "new_error"))]
}

# What sets one build of the package apart from another.
build <- function() list(version = getNamespaceVersion("randomForestSRC")[[1]], openmp = has_openmp())

# The package does not say, but its compiled code then names the run-time library of GCC or of LLVM.
has_openmp <- function(path = getNamespaceInfo("randomForestSRC", "DLLs")[[1]][["path"]]) {
  length(grepRaw("GOMP_|libgomp|__kmpc_", readBin(path, "raw", file.size(path)))) > 0
}

# Straight after the fit, as the answers of earlier releases were recorded.
release <- function(data, arguments) {
  grown <- forest_fit(data, arguments)
  fit <- grown$fit
  outputs <- list(call = grown$call, leaves = fit$leaf.count, oob_mortality = head(fit$predicted.oob, 12), oob_error = last_error(fit))
  if (!is.null(fit$importance)) return(c(outputs, list(importance = unname(fit$importance))))
  c(outputs, list(vimp = unname(vimp(fit, importance = "permute")$importance), depth_threshold = max.subtree(fit)$threshold))
}

step_minimal_depth <- function(grown) {
  found <- max.subtree(grown$fit)
  list(depths = unname(found$order[, 1][grown$predictors]), threshold = found$threshold)
}

# Given samples after an earlier fit with case weights, rfsrc frees those weights again and may crash. A plain fit resets them.
forget_case_weights <- function() rfsrc(Surv(time, event) ~ ., data.frame(time = 1:4, event = 1, x = 1:4), ntree = 1, seed = -1)

# After predict has imputed, vimp on a forest of complete data may give NA or crash. A complete prediction resets it.
forget_missing_values <- function() {
  rows <- data.frame(y = 1:4, x = 1:4)
  predict(rfsrc(y ~ x, rows, ntree = 1, seed = -1), rows, seed = -1)
}

n_errors <- function(fit) if (fit$family == "surv-CR") NCOL(fit$predicted) else 1

# Rows of one of R's tables of errors, which has a column for each cause, or for all classes and then for each.
error_rows <- function(table, rows) {
  if (is.null(table)) return(NULL)
  table <- unname(as.matrix(table))
  table[rows, , drop = ncol(table) == 1]
}

# The error that stands for the forest: one for each cause, or else the first.
last_error <- function(result) error_rows(result$err.rate, result$ntree)[seq_len(n_errors(result))]

oob_errors <- function(fit) {
  outputs <- list(oob_error = last_error(fit))
  if (fit$family == "class") outputs$oob_class_error <- error_rows(fit$err.rate, fit$ntree)[-1]
  outputs
}

on_variables <- function(fit, predictors, arguments) {
  in_place <- function(values) error_rows(if (length(fit$xvar.names) == 1) rbind(values) else values, match(predictors, fit$xvar.names))
  outputs <- list()
  if (!is.null(fit$importance)) outputs$importance <- in_place(fit$importance)
  if (!is.null(fit$importance) && fit$family == "class") {
    outputs <- list(importance = outputs$importance[, 1], class_importance = outputs$importance[, -1, drop = FALSE])
  }
  if (!is.null(fit$importance) || !is.null(arguments$block_size)) {
    outputs$tree_counts <- unique(c(seq(fit$block.size, fit$ntree, fit$block.size), fit$ntree))
    outputs$error_by_trees <- error_rows(fit$err.rate, outputs$tree_counts)
  }
  if (!is.null(arguments[["vimp"]])) {
    outputs$vimp <- in_place(vimp(fit, importance = arguments[["vimp"]], seed = arguments$vimp_seed)$importance)
  }
  # max.subtree needs a split, and more than one predictor.
  if (isTRUE(arguments$max_subtree) && any(fit$leaf.count > 1) && length(fit$xvar.names) > 1) {
    subtrees <- max.subtree(fit)
    outputs$minimal_depth <- in_place(subtrees$order[, 1])
    outputs$depth_threshold <- c(subtrees$threshold, max.subtree(fit, conservative = TRUE)$threshold)
    outputs$selected <- as.integer(predictors %in% subtrees$topvars)
  }
  outputs
}

zero_if_missing <- function(counts) replace(counts, is.na(counts), 0L)

# A row that was not `kept` is NA, or has an empty label. Curves are given only for the rows `shown`.
ensemble <- function(fit, suffix, prefix, kept, shown) {
  has_columns <- fit$family %in% c("surv-CR", "class")
  values <- lapply(PREDICTIONS[[fit$family]], function(name) {
    own <- fit[[paste0(name, suffix)]]
    if (name == "class") return(replace(as.character(own)[kept], is.na(own[kept]), ""))
    is_curve <- name != "predicted"
    if (!identical(nrow(own), as.integer(fit$n)) || !is.matrix(own)) own <- matrix(own, nrow = fit$n) # which copies it
    rows <- unname(own[if (is_curve) kept[shown] else kept, , drop = !(is_curve || has_columns)])
    if (is_curve && has_columns) array(rows, c(nrow(rows), ncol(rows) / n_errors(fit), n_errors(fit))) else rows
  })
  setNames(values, paste0(prefix, names(values)))
}

new_predictions <- function(grown, data) {
  fit <- grown$fit
  test <- with_plain_names(data$test, fit$yvar.names)
  # Given the outcomes, predict also works out an error rate, and leaves out a row that lacks one.
  is_scored <- wants(data, "new_error") || anyNA(test[fit$yvar.names]) || grown$imputes
  predicted <- predict(fit, if (is_scored) test else test[grown$predictors], na.action = if (grown$imputes) "na.impute" else "na.omit")
  if (grown$imputes && anyNA(test)) forget_missing_values()
  kept <- match(rownames(test), rownames(predicted$xvar))
  outputs <- ensemble(predicted, "", "new_", kept, seq_along(kept))
  outputs$new_error <- last_error(predicted)
  c(outputs, if (grown$imputes) imputed_values(predicted, test, "new_", grown$train))
}

# What took the place of the missing values, column by column, with a factor's labels as their positions among the training levels.
imputed_values <- function(result, frame, prefix, train = frame) {
  # After several passes, the fit holds them among its own rows.
  is_apart <- !is.null(result$imputed.data)
  if (!is_apart && !anyNA(frame[c(result$xvar.names, result$yvar.names)])) return(NULL)
  # predict leaves out the outcomes when it works out no error, as for rows that are all censored.
  outcomes <- if (!is.null(result$yvar)) setNames(data.frame(result$yvar), result$yvar.names)
  filled <- if (is_apart) result$imputed.data else c(result$xvar, outcomes)
  rows <- if (is_apart) result$imputed.indv else TRUE
  of_columns <- function(names) unlist(lapply(names, function(name) {
    values <- filled[[name]][is.na(frame[[name]][rows])]
    # Where predict works out no error, it leaves the classes as codes.
    as.double(if (is.factor(train[[name]]) && !is.numeric(values)) na.omit(match(as.character(values), levels(train[[name]]))) else values)
  }))
  outputs <- list(imputed = of_columns(result$xvar.names), imputed_outcome = if (anyNA(frame[result$yvar.names])) of_columns(result$yvar.names))
  setNames(outputs, paste0(prefix, names(outputs)))
}

node_table <- function(fit, original_names) {
  native <- fit$forest$nativeArray
  is_split <- native$parmID > 0
  column <- c("", fit$xvar.names)[native$parmID + 1]
  last_word <- cumsum(native$mwcpSZ)
  levels_sent_left <- function(node) {
    words <- fit$forest$nativeFactorArray$mwcpPT[last_word[node] - native$mwcpSZ[node] + seq_len(native$mwcpSZ[node])]
    paste(levels(fit$xvar[[column[node]]])[which(intToBits(words) == 1)], collapse = ", ")
  }
  table_of(
    tree = native$treeID,
    variable = unname(c("", original_names[fit$xvar.names]))[native$parmID + 1],
    cut = native$contPT,
    levels = replace(character(nrow(native)), native$mwcpSZ > 0, vapply(which(native$mwcpSZ > 0), levels_sent_left, "")),
    size = native$nodeSZ,
    leaf = native$nodeID * !is_split
  )
}

# R stores these by tree and leaf number. Put them in the order of the nodes.
leaf_estimates <- function(fit, nodes, with_curves) {
  leaves <- nodes[nodes$leaf > 0, ]
  place <- order(order(leaves$tree, leaves$leaf))
  stored <- fit$forest$nativeArrayTNDS
  by_leaf <- function(values) matrix(values, nrow = nrow(leaves), byrow = TRUE)[place, , drop = FALSE]
  curves <- function(values, ...) if (with_curves) array(by_leaf(values), c(nrow(leaves), length(fit$time.interest), ...))
  switch(fit$family,
    surv = list(leaf_chf = curves(stored$tnNLSN), leaf_survival = curves(stored$tnSURV), leaf_mortality = stored$tnMORT[place]),
    `surv-CR` = list(leaf_chf = curves(stored$tnCSHZ, n_errors(fit)), leaf_cif = curves(stored$tnCIFN, n_errors(fit)), leaf_time_lost = by_leaf(stored$tnMORT)),
    regr = list(leaf_mean = stored$tnREGR[place]),
    class = list(leaf_probability = proportions(by_leaf(stored$tnCLAS), 1))
  )
}

forest_brier <- function(data, arguments) {
  grown <- forest_fit(data, arguments[!names(arguments) %in% c("convention", "exact")])
  grow <- grown$call
  fit <- grown$fit
  test <- if (is.null(data$test)) grown$train else with_plain_names(data$test)
  if (arguments$convention == "randomForestSRC") {
    call <- if (is.null(data$test)) quote(get.brier.survival(fit)) else quote(get.brier.survival(predict(fit, test)))
    scores <- eval(call)
    return(list(call = c(grow, call), times = scores$time, brier = scores$brier.score[[2]], ibs = scores$crps.std))
  }
  call <- with_arguments(
    quote(pec(list(fit), formula_for(test), test, cens.model = "marginal", reference = FALSE, verbose = FALSE)),
    list(exact = arguments$exact)
  )
  scores <- eval(call)
  list(call = c(grow, call), times = scores$time, brier = scores$AppErr[[1]], ibs = as.vector(crps(scores)))
}
