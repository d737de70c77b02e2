# Runs one request inside the worker, and turns R's conditions into values.

with_attributes <- function(.vector, ...) `attributes<-`(.vector, list(...))

# Keeps what the host can read: vectors and lists, with the attributes that give them a shape.
transportable <- function(value) {
  if (is.null(value)) return(NULL)
  if (!typeof(value) %in% c("list", "double", "integer", "logical", "character")) {
    stop("the result holds a value of type '", typeof(value), "', which cannot leave R. ",
         "Return vectors, factors, matrices, data frames or lists of them.", call. = FALSE)
  }
  kept <- attributes(value)
  kept <- kept[intersect(names(kept), c("names", "dim", "levels", "class"))]
  attributes(value) <- NULL
  if (is.list(value)) value <- lapply(value, transportable)
  if (is.character(value)) value <- enc2utf8(value)
  attributes(value) <- lapply(kept, function(attribute) transportable(as.vector(attribute)))
  value
}

run_request <- function(request) {
  # Settings left by an earlier call must not reach this one.
  RNGkind("Mersenne-Twister", "Inversion", "Rejection")
  scope <- new.env(parent = globalenv())
  for (script in request$scripts) sys.source(script, scope, keep.source = FALSE)
  do.call(request$name, as.list(request$arguments), envir = scope)
}

guarded_call <- function(request) {
  warned <- character()
  note_warning <- function(condition) {
    warned <<- union(warned, conditionMessage(condition))
    tryInvokeRestart("muffleWarning")
  }
  outcome <- tryCatch(
    list(value = withCallingHandlers(transportable(run_request(request)), warning = note_warning)),
    error = function(condition) list(error = conditionMessage(condition))
  )
  c(outcome, list(warnings = warned))
}
