FOREST_ARGUMENTS <- c(
  "ntree", "mtry", "nodesize", "nodedepth", "splitrule", "nsplit", "samptype", "sampsize", "importance", "block_size",
  "na_action", "nimpute", "ntime", "use_uno", "cause", "perf_type", "xvar_wt", "seed"
)

dotted <- function(arguments) setNames(arguments, chartr("_", ".", names(arguments)))

# A call of rfsrc, or of a function that takes its arguments, on `train`.
on_train <- function(name, train, arguments) {
  formula <- if ("y" %in% names(train)) quote(y ~ .) else quote(Surv(time, event) ~ .)
  with_arguments(call(name, formula, data = quote(train)), dotted(arguments))
}

plain_train <- function(data) {
  train <- data$train
  is_predictor <- !names(train) %in% c("time", "event", "y")
  names(train)[is_predictor] <- paste0("x", seq_len(sum(is_predictor)))
  train
}

# `own` holds the arguments that are not the forest's.
grown_for <- function(data, arguments) {
  train <- plain_train(data)
  is_forests <- names(arguments) %in% FOREST_ARGUMENTS
  call <- on_train("rfsrc", train, arguments[is_forests])
  fit <- eval(call)
  if (any(fit$leaf.count == 0)) stop("rfsrc discarded a tree whose sample had no value to impute from")
  list(call = call, fit = fit, own = arguments[!is_forests])
}

forest_partial <- function(data, arguments) {
  grown <- grown_for(data, arguments)
  fit <- grown$fit
  own <- grown$own
  type <- c(own$type, switch(fit$family, surv = "mort", "surv-CR" = "years.lost"))[1]
  call <- with_arguments(quote(partial(fit)), list(
    partial.type = type, partial.xvar = paste0("x", own$xvar), partial.values = own$values, partial.time = own$times,
    partial.xvar2 = if (length(own$xvar2)) paste0("x", unlist(own$xvar2)), partial.values2 = own$values2
  ))
  found <- suppressWarnings(eval(call)) # of a time before the grid
  mean <- if (is.null(own$target)) get.partial.plot.data(found) else get.partial.plot.data(found, own$target)
  shown <- unique(round(seq(1, fit$n, length.out = min(fit$n, 12))))
  by_row <- partial_by_row(found)[shown, , , , drop = FALSE]
  list(call = c(grown$call, call), by_row = by_row, partial = matrix(mean$yhat, length(found$partial.values)), next_uniform = runif(1))
}

# Rows x values x times x causes or classes.
partial_by_row <- function(found) {
  values <- switch(found$family, regr = found$regrOutput[[1]], class = found$classOutput[[1]][, -1, , drop = FALSE], found$survOutput)
  sizes <- dim(values)
  has_targets <- found$family %in% c("class", "surv-CR")
  n_times <- if (length(sizes) > 2 + has_targets) sizes[2] else 1
  n_targets <- if (has_targets) sizes[length(sizes) - 1] else 1
  aperm(array(values, c(sizes[1], n_times, n_targets, sizes[length(sizes)])), c(1, 4, 2, 3))
}

forest_plot <- function(data, arguments) {
  grown <- grown_for(data, arguments)
  fit <- grown$fit
  own <- grown$own
  if (fit$family == "surv-CR" && !is.null(own$target)) own$target <- match(own$target, sort(setdiff(fit$yvar[[2]], c(0, NA))))
  names(own)[names(own) == "type"] <- "surv.type"
  call <- with_arguments(quote(plot.variable(fit, partial = TRUE, show.plots = FALSE)), own)
  c(list(call = c(grown$call, call)), plotted(eval(call), fit$xvar.names), next_uniform = runif(1))
}

# The panels are put in the predictors' order, and `panels` gives R's own. Of a box, only its ends and middle are kept.
plotted <- function(found, predictors) {
  panels <- match(found$xvar.names, predictors)
  parts <- lapply(unname(found$pData[order(panels)]), function(panel) {
    is_boxed <- is.null(panel$yhat.se)
    boxes <- if (is_boxed) apply(matrix(panel$yhat, ncol = panel$n.x), 2, quantile, c(0, 0.5, 1), na.rm = TRUE)
    list(values = as.double(if (!is.factor(panel$x.uniq)) panel$x.uniq), mean = as.double(if (!is_boxed) panel$yhat), standard_error = as.double(panel$yhat.se), boxes = as.double(boxes))
  })
  c(list(panels = panels), Filter(length, do.call(Map, c(list(c), parts))))
}

PRINTED <- c(
  n_rows = "Sample size", mean_leaves = "Average no. of terminal nodes", mtry = "No. of variables tried at each split",
  sampsize = "Resample size used to grow trees", nodesize = "Forest terminal node size", error = "(OOB) Requested performance error",
  r_squared = "(OOB) R squared", crps = "(OOB) CRPS", standardized_crps = "(OOB) standardized CRPS", brier = "(OOB) Brier score",
  normalized_brier = "(OOB) Normalized Brier score", auc = "(OOB) AUC", log_loss = "(OOB) Log-loss", pr_auc = "(OOB) PR-AUC",
  g_mean = "(OOB) G-mean", imbalance_ratio = "Imbalanced ratio"
)

# The figures are read from what R prints, once it has been made to print all their digits.
forest_summary <- function(data, arguments) {
  grown <- grown_for(data, arguments)
  fit <- grown$fit
  if (all(is.na(fit$predicted.oob))) stop("no row was out of bag")
  show <- print.rfsrc
  in_full <- function(x, digits) toString(sprintf("%.17g", as.double(x)))
  environment(show) <- list2env(list(digits.pretty = in_full), parent = environment(show))
  lines <- trimws(capture.output(show(fit)))
  figures <- lapply(paste0(PRINTED, ": "), function(label) {
    text <- substring(lines[startsWith(lines, label)], nchar(label) + 1)
    if (length(text)) scan(text = text, sep = ",", quiet = TRUE, strip.white = TRUE)
  })
  confusion <- if (fit$family == "class") unname(get.confusion(fit$yvar, fit$class.oob)[, seq_len(nlevels(fit$yvar))])
  c(list(call = c(grown$call, quote(print(fit))), confusion = confusion, next_uniform = runif(1)), setNames(figures, names(PRINTED)))
}

forest_tune <- function(data, arguments) {
  train <- plain_train(data)
  call <- on_train(chartr("_", ".", arguments$tune), train, c(arguments[names(arguments) != "tune"], trace = FALSE))
  c(list(call = call), tuned(eval(call)), next_uniform = runif(1))
}

tuned <- function(found) {
  if (is.null(found$results)) {
    if (is.na(found$nsize.opt)) stop("no trial has an error")
    return(list(settings = cbind(found$err$nodesize), trial_errors = found$err$err, best = found$nsize.opt))
  }
  if (!length(found$optimal)) stop("no trial has an error")
  list(
    settings = unname(found$results[, 1:2, drop = FALSE]), trial_errors = unname(found$results[, 3]), best = unname(found$optimal),
    best_leaves = found$rf$leaf.count, best_error = if (!is.null(found$rf)) as.vector(tail(cbind(found$rf$err.rate), 1))
  )
}

forest_subsample <- function(data, arguments) {
  grown <- grown_for(data, arguments)
  fit <- grown$fit
  own <- grown$own
  given <- list(B = own$B, subratio = own$subratio, stratify = own$stratify, importance = own$kind, block.size = own$block)
  call <- with_arguments(quote(subsample(fit, verbose = FALSE)), given)
  found <- eval(call)
  extract <- with_arguments(quote(extract.subsample(found, raw = TRUE)), list(alpha = own$alpha, target = own$column))
  c(list(call = c(grown$call, call, extract)), subsampled(found), intervals_of(eval(extract), found$subratio), next_uniform = runif(1))
}

subsampled <- function(found) {
  own <- found$vmp[[1]]
  each <- lapply(found$vmpS, function(each) as.matrix(each[[1]]))
  if (any(lengths(each) != length(own))) stop("a subsample lacks one of the causes")
  list(importance = unname(own), replicates = aperm(array(as.double(unlist(each)), c(dim(own), length(each))), c(3, 1, 2)))
}

# A p-value is left out, in both languages, where rounding alone decides it.
intervals_of <- function(found, subratio) {
  limits <- function(table) unname(as.matrix(table[1:3]))
  p_value <- function(table, margin) replace(table$pvalue, !(margin > 1e-10), NA)
  margin <- apply(abs(found$vmpS - found$vmp / sqrt(subratio)), 1, function(gaps) min(gaps, Inf, na.rm = TRUE))
  list(
    standard_error = unname(found$se.Z), normal = limits(found$var.sel.Z), normal_p = p_value(found$var.sel.Z, found$se.Z),
    jackknife_error = unname(found$se.jk.Z), jackknife = limits(found$var.jk.sel.Z), jackknife_p = p_value(found$var.jk.sel.Z, found$se.jk.Z),
    nonparametric = limits(found$var.sel), nonparametric_p = p_value(found$var.sel, margin)
  )
}

# R no longer has var.select, so this takes the same figures from max.subtree.
forest_selection <- function(data, arguments) {
  if (isTRUE(arguments$from_data)) arguments <- c(arguments, mtry = ceiling(ncol(data$train) / 3), nodesize = 2, importance = TRUE, cause = 1)
  grown <- grown_for(data, arguments)
  fit <- grown$fit
  if (all(fit$leaf.count == 1) || length(fit$xvar.names) < 2) stop("max.subtree needs a split, and two predictors")
  call <- bquote(max.subtree(fit, conservative = .(arguments$conservative == "high")))
  found <- eval(call)
  depths <- unname(found$order[, 1])
  threshold <- if (arguments$conservative == "low") found$threshold.1se else found$threshold
  list(
    call = c(grown$call, call), ranking = order(depths), depths = sort(depths), threshold = threshold, n_selected = sum(depths <= threshold),
    next_uniform = runif(1)
  )
}
