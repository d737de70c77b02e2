# Score takes a matrix with a column for each time.
risk_matrix <- function(data) if (is.null(data$risk)) matrix(data$scored$risk, nrow(data$scored), length(data$times)) else data$risk

call_score <- function(data, arguments, ...) {
  scored <- data$scored
  times <- data$times
  risks <- Filter(Negate(is.null), list(model = risk_matrix(data), rival = data$rival))
  call <- with_arguments(quote(Score(risks, Hist(time, event) ~ 1, scored, times = times, verbose = 0)), list(cause = arguments$cause, ...))
  # data.table warns of a copy that Score itself makes.
  list(call = call, fit = suppressWarnings(eval(call)))
}

time_dependent_auc <- function(data, arguments) {
  found <- call_score(data, arguments, metrics = "auc", null.model = FALSE)
  table <- found$fit$AUC$score
  list(call = found$call, times = table$times, auc = table$AUC, auc_standard_error = table$se)
}

# A matrix for each column of a table, with a row for each model or pair. A table that R did not make gives none.
table_outputs <- function(name, table, value) {
  if (!NROW(table)) return(NULL)
  table <- as.data.frame(table)
  is_contrast <- !is.null(table$reference)
  table <- table[if (is_contrast) order(table$reference, table$model, table$times) else order(table$model, table$times), ]
  # A difference and a standard error that are both rounding alone give a p-value that means nothing.
  if (!is.null(table[["p"]])) table$p[which(abs(table[[value]]) < 1e-12 & table$se < 1e-12)] <- NA
  columns <- c(value, "_standard_error" = "se", "_low" = "lower", "_high" = "upper", "_p_value" = "p", "_ibs" = "IBS")
  columns <- columns[columns %in% names(table)]
  labels <- unique(if (is_contrast) paste(table$model, "less", table$reference) else as.character(table$model))
  figures <- lapply(columns, function(column) matrix(as.double(table[[column]]), length(labels), byrow = TRUE))
  setNames(c(list(labels), figures), paste0(name, c("_rows", names(columns))))
}

score_outputs <- function(fit) {
  c(
    list(times = as.double(fit$times)),
    table_outputs("auc", fit$AUC$score, "AUC"),
    table_outputs("brier", fit$Brier$score, "Brier"),
    table_outputs("ipa", fit$IPA$score, "IPA"),
    table_outputs("auc_contrasts", fit$AUC$contrasts, "delta.AUC"),
    table_outputs("brier_contrasts", fit$Brier$contrasts, "delta.Brier")
  )
}

score_tables <- function(data, arguments) {
  summary <- c("ibs", if (!isFALSE(arguments$null_model)) "ipa")
  found <- call_score(data, arguments, summary = summary, null.model = arguments$null_model, conservative = arguments$conservative, conf.int = arguments$conf_int)
  c(list(call = found$call), score_outputs(found$fit))
}

# Without the groups that have no rows.
calibration_outputs <- function(frame) list(predicted = as.vector(frame$Pred[!is.na(frame$Pred)]), observed = as.vector(frame$Obs[!is.na(frame$Pred)]))

calibration_groups <- function(data, arguments) {
  scored <- data$scored
  # Both read graphical parameters even when they do not plot, which would leave a file Rplots.pdf.
  pdf(NULL)
  on.exit(dev.off())
  options <- list(method = "quantile", q = arguments$q, plot = FALSE)
  if (arguments$convention == "pec") {
    is_competing <- !is.null(arguments$cause)
    predicted <- matrix(if (is_competing) scored$risk else 1 - scored$risk)
    call <- with_arguments(
      bquote(calPlot(list(predicted), .(data$times), Hist(time, event) ~ 1, scored)),
      c(options, list(showPseudo = FALSE, pseudo = arguments$pseudo, cause = arguments$cause))
    )
    groups <- calibration_outputs(eval(call)$plotFrames[[1]])
    return(c(list(call = call), if (is_competing) groups else lapply(groups, function(survival) 1 - rev(survival))))
  }
  found <- call_score(data, arguments, metrics = "brier", plots = "calibration", se.fit = FALSE)
  call <- with_arguments(quote(plotCalibration(fit, legend = FALSE, brier.in.legend = FALSE)), options)
  c(list(call = c(found$call, call)), calibration_outputs(eval(call, found)$plotFrames[[1]]))
}
