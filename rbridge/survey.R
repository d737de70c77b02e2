# Writes what the worker must know of this R to the file named on the command line, one line for each fact.
local({
  linker <- if (Sys.info()[["sysname"]] == "Darwin") "DYLD_FALLBACK_LIBRARY_PATH" else "LD_LIBRARY_PATH"
  facts <- c(as.character(getRversion()), R.home(), linker, Sys.getenv(linker), .libPaths())
  writeLines(facts, commandArgs(trailingOnly = TRUE), useBytes = TRUE)
})
