# The seconds that each action of analyses.py takes. R no longer has var.select, so its call of max.subtree stands in.
time_analyses <- function(data, actions, ntree, trials) {
  suppressMessages(library(randomForestSRC))
  options(rf.cores = 1, mc.cores = 1)
  formula <- if (is.null(data[["y"]])) Surv(time, event) ~ . else y ~ .
  fit <- do.call(rfsrc, list(formula, data, ntree = ntree, na.action = if (anyNA(data)) "na.impute" else "na.omit"))
  types <- switch(fit$family, surv = c("mort", "surv"), "surv-CR" = c("years.lost", "cif"))
  on_x0 <- function(type) {
    get.partial.plot.data(partial(fit, partial.type = type, partial.xvar = "x0", partial.values = seq(-2, 2, length.out = 10), partial.time = c(100, 500)))
  }
  sizes <- unlist(trials$nodesize_try)
  work <- list(
    partial = function() on_x0(types[1]),
    "partial curves" = function() on_x0(types[2]),
    plot.variable = function() plot.variable(fit, c("x0", "x7"), partial = TRUE, show.plots = FALSE),
    print = function() capture.output(print(fit)),
    tune.nodesize = function() tune.nodesize(formula, data, nodesize.try = sizes, ntree.try = trials$ntree_try, trace = FALSE),
    tune = function() tune(formula, data, nodesize.try = sizes, ntree.try = trials$ntree_try, do.best = FALSE),
    subsample = function() extract.subsample(subsample(fit, B = 3, verbose = FALSE)),
    var.select = function() max.subtree(fit)
  )
  vapply(unlist(actions), function(name) {
    set.seed(1)
    started <- Sys.time()
    work[[name]]()
    as.double(Sys.time() - started, units = "secs")
  }, 0, USE.NAMES = FALSE)
}
