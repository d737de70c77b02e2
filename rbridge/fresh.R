# Loads packages in the process that copies are made from. FALSE if a copy would then differ from a new R.
preload <- function(packages) {
  set.seed(1)
  before <- list(.Random.seed, list.files("/proc/self/task"))
  Sys.setenv(CLI_NO_THREAD = "1") # cli, which most packages load, would start one for its progress bars
  for (package in unlist(packages)) suppressWarnings(requireNamespace(package, quietly = TRUE))
  # R reads each function from disk at its first use, which every copy would then repeat.
  for (package in intersect(c("base", unlist(packages)), loadedNamespaces())) {
    try(as.list(asNamespace(package), all.names = TRUE), TRUE)
  }
  # A copy has no other threads, and a package that draws as it loads would draw from the caller's seed.
  is_safe <- identical(before, list(.Random.seed, list.files("/proc/self/task"))) && !length(list.files(tempdir()))
  Sys.unsetenv("CLI_NO_THREAD")
  rm(".Random.seed", envir = globalenv())
  is_safe
}
