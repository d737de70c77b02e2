survival_tree <- function(data, arguments) {
  outputs <- forest(data, saturated_tree(data$train, arguments))
  outputs[setdiff(names(outputs), c("inbag", "new_error"))]
}

forest <- function(data, arguments) {
  train <- with_plain_names(data$train)
  samp <- data$samp
  call <- forest_call(arguments[!names(arguments) %in% c("max_subtree", "vimp", "vimp_seed")])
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
  if (length(call$xvar.wt) == ncol(train) - 2) call$xvar.wt <- call$xvar.wt[has_values[predictor_names(train)]]
  fit <- eval(call)
  if (any(fit$leaf.count == 0)) stop("rfsrc discarded a tree whose sample had no value to impute from")
  after_fit <- .Random.seed
  # R leaves incomplete rows out. Put each remaining row back in its place.
  kept <- match(rownames(train), rownames(fit$xvar))
  shown <- if (is.null(data$curve_rows)) seq_along(kept) else data$curve_rows
  outputs <- c(list(call = call, rows_used = fit$n, times = fit$time.interest, curve_rows = shown), ensemble(fit, "", "", kept, shown))
  for (name in c("inbag", "membership")) if (wants(data, name)) outputs[[name]] <- t(zero_if_missing(fit[[name]][kept, , drop = FALSE]))
  if (wants(data, "nodes", "leaf_mortality")) {
    outputs$nodes <- node_table(fit, setNames(predictor_names(data$train), predictor_names(train)))
    outputs <- c(outputs, leaf_estimates(fit, outputs$nodes, is.null(data$without_leaf_curves) && wants(data, "leaf_chf")))
  }
  if (!is.null(fit$predicted.oob)) {
    outputs <- c(outputs, ensemble(fit, ".oob", "oob_", kept, shown), oob_error = fit$err.rate[fit$ntree])
  }
  outputs$imputed <- imputed_values(fit, train)
  if (!is.null(data$test)) outputs <- c(outputs, new_predictions(fit, with_plain_names(data$test), imputes))
  assign(".Random.seed", after_fit, globalenv()) # each later call is as if it came straight after the fit
  c(outputs, on_variables(fit, predictor_names(train), arguments))
}

# Given samples after an earlier fit with case weights, rfsrc frees those weights again and may crash. A plain fit resets them.
forget_case_weights <- function() rfsrc(Surv(time, event) ~ ., data.frame(time = 1:4, event = 1, x = 1:4), ntree = 1, seed = -1)

on_variables <- function(fit, predictors, arguments) {
  in_place <- function(values) as.double(values)[match(predictors, fit$xvar.names)]
  outputs <- list()
  if (!is.null(fit$importance)) outputs$importance <- in_place(fit$importance)
  if (!is.null(fit$importance) || !is.null(arguments$block_size)) {
    outputs$tree_counts <- unique(c(seq(fit$block.size, fit$ntree, fit$block.size), fit$ntree))
    outputs$error_by_trees <- as.double(fit$err.rate)[outputs$tree_counts]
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

ensemble <- function(fit, suffix, prefix, kept, shown) {
  curves <- function(name) matrix(fit[[paste0(name, suffix)]], nrow = fit$n)[kept[shown], , drop = FALSE]
  values <- list(as.vector(fit[[paste0("predicted", suffix)]])[kept], curves("chf"), curves("survival"))
  setNames(values, paste0(prefix, c("mortality", "chf", "survival")))
}

new_predictions <- function(fit, test, imputes = FALSE) {
  predicted <- predict(fit, test, na.action = if (imputes) "na.impute" else "na.omit")
  kept <- match(rownames(test), rownames(predicted$xvar))
  outputs <- c(ensemble(predicted, "", "new_", kept, seq_along(kept)), new_error = predicted$err.rate[fit$ntree])
  outputs$new_imputed <- imputed_values(predicted, test, fit$xvar)
  outputs
}

# What went into the gaps, column by column, with a factor's labels as their positions among the training levels.
imputed_values <- function(result, frame, train = frame) {
  if (is.null(result$imputed.data)) return(NULL)
  unlist(lapply(result$xvar.names, function(name) {
    values <- result$imputed.data[[name]][is.na(frame[[name]][result$imputed.indv])]
    as.double(if (is.factor(train[[name]])) match(as.character(values), levels(train[[name]])) else values)
  }))
}

node_table <- function(fit, original_names) {
  native <- fit$forest$nativeArray
  is_split <- native$parmID > 0
  column <- c("", fit$xvar.names)[native$parmID + 1]
  last_word <- cumsum(native$mwcpSZ)
  levels_sent_left <- function(node) {
    if (native$mwcpSZ[node] == 0) return("")
    words <- fit$forest$nativeFactorArray$mwcpPT[last_word[node] - native$mwcpSZ[node] + seq_len(native$mwcpSZ[node])]
    paste(levels(fit$xvar[[column[node]]])[which(intToBits(words) == 1)], collapse = ", ")
  }
  data.frame(
    tree = native$treeID,
    variable = ifelse(is_split, original_names[column], ""),
    cut = native$contPT,
    levels = vapply(seq_len(nrow(native)), levels_sent_left, ""),
    size = native$nodeSZ,
    leaf = native$nodeID * !is_split
  )
}

# R stores these by tree and leaf number. Put them in the order of the nodes.
leaf_estimates <- function(fit, nodes, with_curves) {
  leaves <- nodes[nodes$leaf > 0, ]
  place <- order(order(leaves$tree, leaves$leaf))
  stored <- fit$forest$nativeArrayTNDS
  curves <- function(values) if (with_curves) matrix(values, nrow = nrow(leaves), byrow = TRUE)[place, , drop = FALSE]
  list(leaf_chf = curves(stored$tnNLSN), leaf_survival = curves(stored$tnSURV), leaf_mortality = stored$tnMORT[place])
}

forest_brier <- function(data, arguments) {
  train <- with_plain_names(data$train)
  test <- if (is.null(data$test)) train else with_plain_names(data$test)
  grow <- forest_call(arguments[!names(arguments) %in% c("convention", "exact")])
  fit <- eval(grow)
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
