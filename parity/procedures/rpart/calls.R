sys.source(file.path(dirname(settings$shared[1]), "rpart", "tables.R"), environment())

rpart_key <- function(fit) {
  words <- paste(c(fit$method, fit$frame$var, attr(fit$terms, "term.labels"), attr(fit, "ylevels"), unlist(attr(fit, "xlevels"))), collapse = " ")
  key_of(fit$frame$dev, fit$frame$yval, fit$cptable, fit$splits, fit$csplit, fit$where, unlist(fit$control), unlist(fit$parms), utf8ToInt(enc2utf8(words)))
}

rpart_names <- function(fit) {
  names <- sub("^`(.*)`$", "\\1", attr(fit$terms, "term.labels"))
  setNames(names, names)
}

# A fit keeps the levels of its factors, which is all that its tables need of the predictors.
rpart_held <- function(fit) {
  x <- lapply(rpart_names(fit), function(name) {
    if (!is.null(levels <- attr(fit, "xlevels")[[name]])) factor(NULL, levels, ordered = fit$ordered[[name]])
  })
  rpart_outputs(fit, x, rpart_names(fit))
}

rpart_rows <- function(frame, fit) plain_frame(frame[rpart_names(fit)], text_as_factor = TRUE)

# rpart evaluates its data and controls, which may draw, and then draws its folds.
recorders[["rpart::rpart.control"]] <- list(only_inner = TRUE, on_inner_exit = function(outer, frame, result) {
  if (outer$name %in% c("rpart", "pecRpart")) outer$state <- stream_state()
})

rpart_outcome <- function(y, method) {
  if (method == "exp") return(surv_frame(y))
  if (method == "class") return(plain_frame(list(y = as.factor(y))))
  if (NCOL(y) == 1) return(plain_frame(list(y = as.double(unclass(y)))))
  if (method == "anova") not_covered("its outcome has more than one column")
  plain_frame(list(exposure = as.double(y[, 1]), y = as.double(y[, 2])))
}

rpart_parms <- function(fit, frame) {
  parms <- fit$parms
  if (fit$method == "anova") return(NULL)
  if (fit$method != "class") {
    parms <- as.list(parms)
    if (length(parms) != 2) not_covered("its parms are not a shrinkage and a method")
    return(list(method = if (fit$method == "poisson") "poisson", error = if (parms$method == 2) "sqrt", shrink = if (parms$shrink != 2 - parms$method) parms$shrink))
  }
  n <- length(parms$prior)
  list(
    prior = if (any(parms$prior != frame$init$counts / sum(frame$init$counts))) as.vector(parms$prior),
    loss = if (any(parms$loss != 1 - diag(n))) lapply(seq_len(n), function(row) parms$loss[row, ]),
    split = if (!identical(as.integer(parms$split), 1L)) "information"
  )
}

rpart_samples <- new.env()
rpart_sample_key <- function(fit, frame) key_of(frame$X, frame$wt, fit$y)

# `m` is the model frame, and `frame` that of rpart itself.
rpart_record <- function(fit, frame, m) {
  if (fit$method == "user") not_covered("pyimpl takes no method that the user has written")
  rpart_samples[[rpart_sample_key(fit, frame)]] <- TRUE
  control <- fit$control
  sizes <- setdiff(RPART_CONTROLS, c("cp", "xval"))
  control[sizes] <- lapply(control[sizes], trunc)
  if (fit$method == "anova" && control$minbucket < 1) not_covered("with minbucket 0, rpart's regression reads memory that it never wrote")
  usual <- modifyList(rpart::rpart.control(), list(minbucket = round(control$minsplit / 3)))
  has_folds <- length(control$xval) > 1
  control$xval <- if (!has_folds) trunc(c(control$xval, 0)[1])
  is_given <- mapply(`!=`, control, usual[names(control)])
  is_given["minsplit"] <- any(is_given[c("minsplit", "minbucket")])
  X <- rpart_rows(m, fit)
  # Another na.action, or a column that the formula took away, can keep a row that has no predictor.
  keeps_empty_rows <- any(rowSums(!is.na(rpart_rows(frame$m, fit))) == 0)
  if (anyNA(frame$Y)) not_covered("its na.action keeps rows that have no outcome")
  weights <- if (!is.null(model.weights(m))) model.weights(m) else if (keeps_empty_rows) rep(1, nrow(m))
  by_row <- Filter(length, list(weights = weights, offset = model.offset(m), xval = if (has_folds) frame$xgroups))
  list(
    inputs = c(list(X = X, y = rpart_outcome(model.response(m), fit$method)), lapply(by_row, as.double)),
    arguments = c(control[is_given], rpart_parms(fit, frame), list(cost = if (any(frame$cost != 1)) as.list(unname(frame$cost)))),
    outputs = rpart_held(fit), made = rpart_key(fit)
  )
}

recorders[["rpart::rpart"]] <- list(
  record = function(call) {
    rpart_samples$n_subtrees <- nrow(call$result$cptable)
    rpart_record(call$result, call$frame, call$frame$m)
  },
  on_inner_exit = function(outer, frame, result) {
    rpart_samples$n_subtrees <- nrow(result$cptable)
    if (outer$name == "pecRpart") outer$rpart_frame <- frame
  }
)

# Its curves use every row of the data, so a tree from which rpart dropped some is not the same model.
pec_rpart_key <- function(object) paste0(rpart_key(object$rpart), if (length(object$rpart$na.action)) "curves")

recorders[["pec::pecRpart"]] <- list(record = function(call) {
  fit <- call$result$rpart
  if (fit$method != "exp") not_covered("pyimpl gives curves only for the method exp")
  if (!is.null(fit$call$subset) || !is.null(fit$call$na.action)) not_covered("its curves use rows that subset or na.action kept from its tree")
  m <- call$rpart_frame$m
  if (length(fit$na.action)) {
    whole <- fit$call[c(1, match(c("formula", "data", "weights"), names(fit$call), 0))]
    whole[[1]] <- quote(stats::model.frame)
    whole$na.action <- stats::na.pass
    m <- eval(whole)
    m <- m[!is.na(model.response(m)), ]
  }
  record <- rpart_record(fit, call$rpart_frame, m)
  if (nrow(m) > length(fit$where) && !is.null(record$inputs$weights)) not_covered("rpart dropped some of its rows without a predictor, and kept others")
  modifyList(record, list(made = pec_rpart_key(call$result)))
})

recorders[["pec::predictSurvProb.pecRpart"]] <- list(force = c("object", "newdata"), record = function(call) {
  fit <- call$given$object$rpart
  X <- rpart_rows(model.frame(delete.response(fit$terms), call$given$newdata, na.action = stats::na.pass, xlev = attr(fit, "xlevels")), fit)
  shown <- curve_rows(nrow(X))
  survival <- matrix(call$result, nrow(X), length(call$given$times), byrow = !is.matrix(call$result))
  list(
    model = pec_rpart_key(call$given$object), inputs = list(X_new = X, times = as.double(call$given$times)),
    outputs = list(curve_rows = shown, survival = survival[shown, , drop = FALSE]),
    not_judged = if (length(shown) < nrow(X)) "the curves of all but 200 rows"
  )
})

recorders[["rpart::predict.rpart"]] <- list(force = c("object", "newdata"), record = function(call) {
  fit <- call$given$object
  found <- call$result
  is_new <- "newdata" %in% ls(call$given)
  if (!is_new && inherits(fit$na.action, "exclude")) found <- if (is.matrix(found)) found[-fit$na.action, , drop = FALSE] else found[-fit$na.action]
  is_table <- call$frame$type == "matrix" && fit$method != "anova"
  outputs <- if (is_table) {
    n <- length(fit$parms["prior"][[1]])
    found <- matrix(found, ncol = ncol(fit$frame$yval2))
    list(new_table = found[, seq_len(if (fit$method == "class") 1 + 2 * n else 2), drop = FALSE])
  } else if (fit$method != "class") {
    list(new_prediction = as.vector(found))
  } else {
    switch(call$frame$type, class = list(new_class = plain_column(found)), prob = list(new_probability = unname(found)), list(new_level = as.vector(found)))
  }
  list(
    model = rpart_key(fit), inputs = list(X_new = if (is_new) rpart_rows(call$frame$newdata, fit)), outputs = outputs,
    not_judged = if (is_table && fit$method == "class") "its last column, the probability of each node"
  )
})

recorders[["rpart::prune.rpart"]] <- list(record = function(call) {
  if (length(call$given$cp) != 1) not_covered("its cp is not one number, and R then recycles it along the nodes")
  list(model = rpart_key(call$given$tree), arguments = list(cp = call$given$cp), outputs = rpart_held(call$result), made = rpart_key(call$result))
})

recorders[["rpart::snip.rpart"]] <- list(record = function(call) {
  nodes <- nodes_made_leaves(call$given$x, call$result)
  list(model = rpart_key(call$given$x), arguments = list(nodes = nodes), outputs = rpart_held(call$result), made = rpart_key(call$result))
})

# xpred.rpart overwrites the caller's cp, so a copy is taken when it comes here for its predictors.
recorders[["rpart::rpart.matrix"]] <- list(only_inner = TRUE, on_inner_entry = function(outer, frame) {
  if (outer$name == "xpred.rpart" && !is.null(outer$given$cp)) outer$cp <- as.list(unname(outer$given$cp) + 0)
})

recorders[["rpart::xpred.rpart"]] <- list(force = c("fit", "xval", "cp"), record = function(call) {
  fit <- call$given$fit
  frame <- call$frame
  if (length(dim(call$result)) > 2) not_covered("pyimpl does not take its argument return.all")
  # xpred.rpart evaluates the fit's call again, and finds the data as they are now.
  if (is.null(fit$y) || is.null(rpart_samples[[rpart_sample_key(fit, frame)]])) not_covered("R found other rows than the tree was grown on")
  if (!is.null(call$given$cp) && is.null(call$cp)) not_covered("R overwrote its argument cp")
  if (ncol(call$result) != rpart_samples$n_subtrees) {
    not_covered("R's result is unreliable unless it has a column for each subtree of the tree that was fitted last")
  }
  if (!is.null(flaw <- xpred_flaw(fit, frame$X, frame$wt, frame$xgroups, unlist(call$cp)))) not_covered(flaw)
  has_folds <- length(call$given$xval) > 1
  if (has_folds && !all(frame$xgroups %in% seq_len(frame$xval))) not_covered("R never predicts a fold whose label is 0 or skips a number")
  list(
    model = rpart_key(fit), inputs = list(xval = if (has_folds) as.double(frame$xgroups)), outputs = list(held_out = unname(call$result)),
    arguments = list(xval = if (!has_folds) call$given$xval, cp = call$cp)
  )
})
