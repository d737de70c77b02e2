suppressPackageStartupMessages({
  library(ada)
  library(tree)
})

fit_in_r <- function(model, data, settings) {
  names(settings) <- chartr("_", ".", names(settings))
  is_control <- names(settings) %in% c("maxdepth", "cp", "minsplit", "xval")
  if (!is.null(settings$na.action)) settings$na.action <- paste0("na.", settings$na.action)
  switch(
    model,
    forest = do.call(rfsrc, c(list(Surv(time, event) ~ ., data), settings)),
    "survival-tree" = rfsrc(Surv(time, event) ~ ., data, ntree = 1, bootstrap = "none", mtry = ncol(data) - 2, nsplit = 0, nodesize = 1),
    adaboost = do.call(ada, c(
      list(data[names(data) != "y"], data$y, control = do.call(rpart.control, settings[is_control])), settings[!is_control]
    )),
    tree = , "regression-tree" = do.call(tree, c(list(y ~ ., data), settings))
  )
}

time_feature <- function(model, action, data, new, settings, repeats) {
  set.seed(1)
  fit <- if (action != "fit") fit_in_r(model, data, as.list(settings))
  work <- switch(
    action,
    fit = function() fit_in_r(model, data, as.list(settings)),
    predict = function() switch(
      model,
      tree = predict(fit, new, type = "class"),
      adaboost = , "regression-tree" = predict(fit, new),
      predict(fit, new, na.action = paste0("na.", c(settings$na_action, "omit")[1]))
    ),
    varplot = function() varplot(fit_in_r(model, data, as.list(settings)), FALSE, "scores"),
    vimp = function() vimp(fit, importance = "permute"),
    minimal_depth = function() max.subtree(fit),
    pec = function() pec(list(fit), Surv(time, event) ~ 1, data, splitMethod = "Boot632plus", B = 10, reference = FALSE, verbose = FALSE)
  )
  list(seconds = median(replicate(repeats, timed(work())$seconds)))
}
