# The median time of some fits with the default cross-validation, and their table of subtrees.
time_rpart <- function(data, repeats) {
  formula <- if ("y" %in% names(data)) y ~ . else survival::Surv(time, event) ~ .
  runs <- lapply(seq_len(repeats), function(run) {
    set.seed(1)
    started <- Sys.time()
    fit <- rpart::rpart(formula, data)
    list(seconds = as.numeric(Sys.time() - started, units = "secs"), table = unname(fit$cptable))
  })
  list(seconds = median(vapply(runs, `[[`, 0, "seconds")), table = runs[[1]]$table)
}
