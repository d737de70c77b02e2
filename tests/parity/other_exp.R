# Stands in for another C library: ada, and the platform check, get an exp that is sometimes one bit higher.
exp <- function(x) {
  value <- base::exp(x)
  value * (1 + 2^-52 * (floor(value * 2^30) %% 3 == 0))
}
suppressPackageStartupMessages(library(ada))
ada <- ada:::ada.default
environment(ada) <- list2env(list(exp = exp), parent = asNamespace("ada"))
assign("exp", exp, globalenv())
assign("ada", ada, globalenv())
