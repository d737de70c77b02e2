openmp_in <- function(packages) {
  unname(vapply(packages, function(package) has_openmp(system.file("libs", paste0(package, .Platform$dynlib.ext), package = package)), NA))
}
