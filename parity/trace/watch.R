# Watches the script's calls to the reference packages, and writes a record of each for the host.

# Every function of these is watched, but for those that only show or fetch a result, or pass the work on.
WHOLE_PACKAGES <- c("randomForestSRC", "pec", "ada", "tree", "rpart")
NOT_WATCHED <- paste0(
  "^(print|summary|text|labels|plot|pairs|post|partition|tile|meanvar|residuals|deviance|model\\.frame|na\\.|path\\.|rsq\\.)",
  "|\\.(control|screens|news)$|^get\\.mv\\.|^(fast\\.(save|load)|lsos|resolvesplitMethod|simCost)",
  "|^(ada\\.formula|prune\\.misclass|rfsrc\\.(fast|cart))$"
)
# The watched call that one of these makes is all of its work. Any other, such as anova, goes on to figures of its own.
PASS_WORK_ON <- c("ada", "concordance", "extract.subsample", "prune.misclass", "rfsrc.cart", "rfsrc.fast")
SOME_FUNCTIONS <- list(
  survival = c("coxph", "predict.coxph", "survfit.coxph", "basehaz", "cox.zph", "survreg", "predict.survreg", "survfit.formula", "survdiff", "concordancefit"),
  rms = "cph",
  riskRegression = c("Score.list", "plotCalibration"),
  prodlim = "prodlim",
  timeROC = "timeROC",
  Hmisc = "rcorr.cens",
  ranger = "ranger",
  ipred = "sbrier"
)

# By "package::function". A recorder turns a call that has returned into a record; see procedures/calls.R.
recorders <- new.env()
on_competing_risks <- new.env()
watch <- list2env(list(active = list(), count = 0, is_busy = FALSE))

start_watching <- function() {
  options(keep.source = TRUE)
  read_script()
  watch_seeds()
  for (files in settings$calls) {
    scope <- new.env(parent = environment(start_watching))
    for (file in files) sys.source(file, scope, keep.source = FALSE)
  }
  for (package in c(WHOLE_PACKAGES, names(SOME_FUNCTIONS))) setHook(packageEvent(package, "onLoad"), watch_package)
  is_script <- !nzchar(Sys.getenv("PARITY_TRACE_HOST"))
  options(parity.trace.on_error = if (is_script) note_error else function(error) NULL)
  if (!is_script) return(invisible())
  Sys.setenv(PARITY_TRACE_HOST = Sys.getpid())
  note_progress()
  write_record(list(kind = "start", versions = list(R = format(getRversion())), platform = R.version$platform))
  if (length(absent_packages(FALSE))) {
    write_record(list(kind = "error", message = "the script was not started.", absent = absent_packages(TRUE), line = 1))
    quit("no", 1)
  }
  addTaskCallback(after_top_level)
  # To quit in the last expression is to end.
  reg.finalizer(watch, function(...) if (top_level$done >= length(top_level$code) - 1) write_record(list(kind = "end")), onexit = TRUE)
  invisible()
}

# R calls this after each top-level expression, and those of its profiles come first.
after_top_level <- function(code, ...) {
  next_code <- if (top_level$done < length(top_level$code)) top_level$code[[top_level$done + 1]]
  if (!is.null(next_code) && identical(deparse(code), deparse(next_code))) {
    close_lost_calls(list())
    note_stream()
    top_level$done <- top_level$done + 1L
    note_progress()
  }
  TRUE
}

# So that the host can tell where the script drew random numbers between two calls.
note_stream <- function() {
  state <- globalenv()$.Random.seed
  if (!identical(state, watch$state)) write_record(list(kind = "stream", line = current_line(), end_state = state))
  watch$state <- state
}

note_error <- function(error) {
  if (watch$is_busy || Sys.getpid() != Sys.getenv("PARITY_TRACE_HOST")) return()
  absent <- if (inherits(error, "packageNotFoundError") || length(absent_packages(TRUE))) union(error$package, absent_packages(TRUE))
  write_record(c(list(kind = "error", message = conditionMessage(error), absent = absent), current_place(sys.calls())))
}

# Only vectors and lists, with the attributes that give them a shape. The host reads a text far more slowly than a
# number, and a table of nodes repeats a few texts very often, so those are numbered.
readable <- function(value) {
  kept <- attributes(value)
  if (is.null(kept) && (is.numeric(value) || is.logical(value) || (is.character(value) && length(value) < 20))) return(value)
  if (!typeof(value) %in% c("double", "integer", "logical", "character", "list")) return(NULL)
  kept <- kept[names(kept) %in% c("names", "dim", "levels", "class")]
  if (is.list(value)) {
    value <- lapply(unclass(value), readable)
  } else if (is.character(value) && length(value) >= 20) {
    kept$texts <- unique(as.vector(value))
    value <- match(value, kept$texts)
  } else if (length(kept) == length(attributes(value))) {
    return(value)
  }
  `attributes<-`(value, kept)
}

# Named so that they sort by time, and renamed into place so that the host never reads half of one.
write_record <- function(record) {
  watch$count <- watch$count + 1
  path <- file.path(settings$folder, sprintf("%.6f-%d-%09.0f", unclass(Sys.time()), Sys.getpid(), watch$count))
  record <- readable(record[lengths(record) > 0])
  connection <- file(paste0(path, ".part"), "wb")
  serialize(record, connection, xdr = FALSE, version = 2)
  close(connection)
  file.rename(paste0(path, ".part"), paste0(path, ".call"))
}

watch_package <- function(package, ...) {
  namespace <- asNamespace(package)
  watch$versions[package] <- list(getNamespaceVersion(package)[[1]])
  methods <- getNamespaceInfo(namespace, "S3methods")
  names <- SOME_FUNCTIONS[[package]]
  if (is.null(names)) names <- grep(NOT_WATCHED, c(getNamespaceExports(namespace), unlist(methods[, 3])), value = TRUE, invert = TRUE)
  own <- sub(".*::", "", grep(paste0("^", package, "::"), ls(recorders), value = TRUE))
  for (name in intersect(union(names, own), ls(namespace))) {
    watched <- get(name, namespace)
    if (!is.function(watched) || "UseMethod" %in% all.names(body(watched))) next
    entry <- as.call(list(enter_call, package, name, c(unlist(methods[methods[, 3] == name, 1]), name)[1]))
    # With its old body still compiled, the function is too short for R to compile again, which could take a second.
    body(watched) <- call("{", entry, as.call(list(on.exit, as.call(list(leave_call)))), .Internal(bodyCode(watched)))
    unlockBinding(name, namespace)
    assign(name, watched, namespace)
    lockBinding(name, namespace)
    for (row in which(methods[, 3] == name)) {
      generic <- methods[[row, 1]]
      if (exists(generic, namespace)) registerS3method(generic, methods[[row, 2]], watched, namespace)
    }
  }
}

stream_state <- function() {
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL) # as R would at its first draw
  globalenv()$.Random.seed
}

enter_call <- function(package, name, usual_name) {
  if (watch$is_busy) return()
  frame <- parent.frame()
  number <- sys.parent()
  close_lost_calls(sys.frames())
  recorder <- recorders[[paste0(package, "::", name)]]
  enclosing <- if (length(watch$active)) watch$active[[length(watch$active)]]
  # A package's own calls are part of the call that the script made. One in a lazy argument is still the script's.
  is_inner <- !is.null(enclosing) && isNamespace(topenv(parent.frame(2)))
  call <- list2env(list(package = package, name = name, frame = frame, recorder = recorder))
  call$outer <- if (is_inner) c(enclosing$outer, enclosing)[[1]]
  if (!is_inner && is.null(recorder$only_inner)) {
    level <- compiler::enableJIT(0) # compiling the watcher would cost more than it saves
    list2env(c(current_place(sys.calls()[seq_len(number)]), as_written(number, usual_name)), call)
    call$given <- given_arguments(frame, sys.function(number))
    compiler::enableJIT(level)
    # Arguments are lazy and may draw. These the function needs before it draws anything itself.
    for (argument in intersect(recorder$force, ls(call$given))) get(argument, frame)
    call$entry_state <- call$state <- stream_state()
    call$competing <- on_competing_risks[[paste0(package, "::", name)]]
    if (!is.null(call$competing$on_entry)) call$competing$on_entry(call)
  }
  watch$active <- c(watch$active, call)
  if (is_inner && !is.null(recorder$on_inner_entry)) recorder$on_inner_entry(call$outer, frame)
}

# The script's own name for the call, which may have reached this function through others of the package.
as_written <- function(number, name) {
  parents <- sys.parents()
  own_package <- topenv(sys.frame(number))
  is_own <- function(number) number > 0 && identical(topenv(sys.frame(number)), own_package)
  is_eval <- function(number) identical(sys.call(number)[[1]], quote(eval))
  is_within <- FALSE # of another function than this one's generic
  repeat {
    # survival builds a call and evaluates it in its caller's frame, which takes two frames of eval.
    if (number > 3 && is_eval(number - 1) && is_eval(number - 2) && is_own(parents[number - 2])) {
      number <- parents[number - 2]
      is_within <- TRUE
      next
    }
    is_method <- exists(".Generic", sys.frame(number), inherits = FALSE)
    outer <- if (is_method) number - 1 else parents[number]
    if (outer < 1 || outer >= number) break
    if (parents[outer] != parents[number] && !is_own(outer)) break
    number <- outer
    is_within <- is_within || !is_method
  }
  if (number > 3 && identical(sys.call(number - 3)[[1]], quote(eval.parent))) {
    number <- max(parents[number - 3], 1)
    is_within <- TRUE
  }
  call <- as.list(sys.call(number))
  head <- if (is.call(call[[1]])) call[[1]][[length(call[[1]])]] else call[[1]]
  written <- if (is.name(head) && !as.character(head) %in% c("FUN", "f", ".f", "fun", "what")) as.character(head) else name
  # do.call puts values in a call, and a report holds no rows of data.
  is_short <- function(part) is.language(part) || is.null(part) || (is.atomic(part) && length(part) < 2)
  shown <- lapply(call[-1], function(part) if (missing(part) || is_short(part)) part else quote(...))
  text <- deparse1(as.call(c(as.name(written), shown)), backtick = TRUE) # or deparse works that out by deparsing
  is_part <- is_within && !written %in% c(name, PASS_WORK_ON)
  list(written = written, text = text, is_part = is_part, origin = if (settings$wants_names) origin_of(number))
}

# The promises themselves, since the function may overwrite its arguments, and forcing one early may change a draw.
given_arguments <- function(frame, definition) {
  names <- as.character(names(formals(definition)))
  names <- names[names != "..."]
  names <- names[!as.logical(eval(as.call(c(c, lapply(names, function(name) call("missing", as.name(name))))), frame))]
  given <- new.env(parent = emptyenv())
  .Internal(importIntoEnv(given, names, frame, names)) # the function of that name takes only namespaces
  given
}

leave_call <- function() {
  if (watch$is_busy) return()
  frame <- parent.frame()
  result <- returnValue(watch)
  while (length(watch$active)) {
    call <- watch$active[[length(watch$active)]]
    if (!identical(call$frame, frame) && !any(vapply(watch$active, function(each) identical(each$frame, frame), NA))) return()
    watch$active[[length(watch$active)]] <- NULL
    if (identical(call$frame, frame)) return(finish_call(call, result))
    finish_call(call, watch)
  }
}

# A function that sets its own on.exit has removed ours, and its call must still be reported.
close_lost_calls <- function(frames) {
  is_lost <- !vapply(watch$active, function(call) any(vapply(frames, identical, NA, call$frame)), NA)
  lost <- watch$active[is_lost]
  watch$active <- watch$active[!is_lost]
  for (call in lost) finish_call(call, watch)
}

# `result` is the watcher itself if there is none.
finish_call <- function(call, result) {
  has_result <- !identical(result, watch)
  if (!is.null(call$outer) && has_result && !is.null(call$recorder$on_inner_exit)) call$recorder$on_inner_exit(call$outer, call$frame, result)
  if (is.null(call$written)) return()
  if (has_result && !is.null(call$recorder$only_fetches) && call$recorder$only_fetches(result)) return()
  end_state <- stream_state()
  watch$is_busy <- TRUE
  level <- compiler::enableJIT(0)
  on.exit({
    compiler::enableJIT(level)
    watch$is_busy <- FALSE
    assign(".Random.seed", end_state, globalenv())
  })
  call$result <- result
  is_competing <- !is.null(call$competing) && call$competing$applies(call)
  if (is_competing) call$recorder <- call$competing
  record <- tryCatch(
    suppressMessages(suppressWarnings({
      if (is.null(call$recorder$record)) not_covered(sprintf("pyimpl has nothing for %s::%s", call$package, call$name))
      if (!has_result) not_covered("it ended in an error in R")
      own <- call$recorder$record(call)
      if (call$is_part) own$not_judged <- c(own$not_judged, sprintf("what %s works out besides the fits and scores that it calls", call$written))
      own
    })),
    not_covered = function(condition) list(not_covered = conditionMessage(condition)),
    error = function(error) list(not_covered = paste("its inputs or result could not be read:", conditionMessage(error)))
  )
  write_record(c(record, list(
    kind = "call", watched = paste0(call$package, "::", call$name, if (is_competing) " on competing risks"), written = call$written, text = call$text,
    file = call$file, line = call$line, versions = watch$versions[call$package],
    origin = call$origin,
    state = call$state, end_state = if (isTRUE(call$recorder$restores_stream)) call$entry_state else end_state,
    drew = !identical(call$entry_state, end_state)
  )))
}
