describe <- function(frame) {
  list(
    classes = vapply(frame, function(column) class(column)[1], "", USE.NAMES = FALSE),
    missing = vapply(frame, function(column) sum(is.na(column) & !is.nan(unclass(column))), 0L, USE.NAMES = FALSE)
  )
}

exact_text <- function(x) sprintf("%a", x)

sorted_levels <- function(x) levels(factor(x))

fail <- function() stop("no such column")

recurse <- function() recurse()

warn <- function() {
  warning("did not converge")
  1
}

chatter <- function() {
  cat(rep("noise\n", 1e5))
  message("more noise")
  2
}

a_function <- function() list(mean)

change_the_sampler <- function() suppressWarnings(RNGkind(sample.kind = "Rounding"))

# Starts a child of its own, announces itself, and never returns.
hang <- function(flag) {
  system("sleep 600", wait = FALSE)
  writeLines(tempdir(), paste0(flag, ".part"))
  file.rename(paste0(flag, ".part"), flag)
  repeat {}
}

crash <- function() tools::pskill(Sys.getpid(), 11L)

leave <- function() quit(save = "no")
