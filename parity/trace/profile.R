# R reads this as its site profile, in the script's process and in any worker that the script starts.
local({
  usual <- Sys.getenv("PARITY_TRACE_PROFILE", file.path(R.home("etc"), "Rprofile.site"))
  if (file.exists(usual)) sys.source(usual, globalenv())
})
# The watcher looks names up through stats, so that nothing that the script defines can hide one.
local(envir = new.env(parent = asNamespace("stats")), {
  settings <- dget(file.path(Sys.getenv("PARITY_TRACE"), "settings.R"))
  for (file in settings$shared) sys.source(file, environment(), keep.source = FALSE)
  start_watching()
})
# Not inside start_watching, since R refuses this while any function with a handler is running.
globalCallingHandlers(error = getOption("parity.trace.on_error"))
options(parity.trace.on_error = NULL)
