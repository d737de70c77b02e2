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
