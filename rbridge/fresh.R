# Loads packages in the process that copies are made from. FALSE if a copy would then differ from a new R.
preload <- function(packages) {
  set.seed(1)
  before <- list(.Random.seed, list.files("/proc/self/task"))
  Sys.setenv(CLI_NO_THREAD = "1") # cli, which most packages load, would start one for its progress bars
  for (package in unlist(packages)) suppressWarnings(requireNamespace(package, quietly = TRUE))
  # A copy has no other threads, and a package that draws as it loads would draw from the caller's seed.
  is_safe <- identical(before, list(.Random.seed, list.files("/proc/self/task"))) && !length(list.files(tempdir()))
  Sys.unsetenv("CLI_NO_THREAD")
  rm(".Random.seed", envir = globalenv())
  # Each copy would otherwise spend longer on loading this than on a small call.
  utils::packageDescription("base")
  gc() # a collection in a copy would touch, and so copy, every page
  is_safe
}
