# Where in the user's files R is. Rscript reads one top-level expression at a time, and counts lines from its start.

top_level <- new.env()

read_script <- function() {
  parsed <- tryCatch(parse(settings$script, keep.source = TRUE), error = function(error) error)
  if (inherits(parsed, "error")) {
    # R runs a script up to its first mistake in syntax, so the expressions before that are still needed.
    top_level$mistake <- as.integer(sub("^.*?:([0-9]+):[0-9]+:.*$", "\\1", conditionMessage(parsed)))
    lines <- readLines(settings$script, warn = FALSE)
    for (last in rev(seq_len(min(top_level$mistake, length(lines) + 1, na.rm = TRUE)) - 1)) {
      parsed <- tryCatch(parse(text = c(lines[seq_len(last)], ""), keep.source = TRUE), error = function(error) NULL)
      if (!is.null(parsed)) break
    }
  }
  top_level$code <- parsed
  top_level$starts <- vapply(attr(parsed, "srcref"), `[`, 0L, 1)
  top_level$texts <- vapply(attr(parsed, "srcref"), function(each) paste(as.character(each), collapse = "\n"), "")
  top_level$done <- 0L
}

# Kept in a file, where a worker and the host can read it, even after a crash.
note_progress <- function() {
  line <- c(top_level$starts, top_level$mistake, top_level$starts[length(top_level$starts)], 1L)[top_level$done + 1]
  top_level$line <- line
  cat(line, "\n", file = file.path(settings$folder, "line"))
}

current_line <- function() {
  if (!is.null(top_level$line)) top_level$line else scan(file.path(settings$folder, "line"), quiet = TRUE)[1]
}

# The script's line on which this piece of source starts, or NA if it is not a top-level expression of the script.
first_line <- function(source) {
  if (is.null(source$parity_line)) {
    starts <- top_level$starts[startsWith(trimws(paste(source$lines, collapse = "\n"), "left"), top_level$texts)]
    reached <- starts[starts <= current_line()]
    source$parity_line <- if (length(reached)) max(reached) else NA
  }
  source$parity_line
}

# The innermost place, among the calls in progress, that lies in one of the user's files.
current_place <- function(calls) {
  for (call in rev(calls)) {
    place <- attr(call, "srcref")
    source <- attr(place, "srcfile")
    if (is.null(source)) next
    if (isTRUE(source$isFile)) {
      path <- if (grepl("^([/~]|[A-Za-z]:)", source$filename)) source$filename else file.path(source$wd, source$filename)
      if (file.exists(path)) return(list(file = normalizePath(path), line = place[[1]]))
    } else if (!nzchar(source$filename) && !is.na(first_line(source))) {
      return(list(line = first_line(source) + place[[1]] - 1L))
    }
  }
  if (!is.null(document$statement)) return(place_in_document(calls))
  list(line = c(line_in_loop(calls), current_line())[1])
}

# R compiles a loop at the top level without its line numbers, so there a call is looked up in the script's code.
line_in_loop <- function(calls) {
  if (is.null(top_level$line) || top_level$done >= length(top_level$code)) return(NULL)
  if (!identical(top_level$indexed, top_level$done)) {
    top_level$index <- calls_in(top_level$code[[top_level$done + 1]], top_level$line)
    top_level$heads <- vapply(top_level$index, function(each) head_of(each$call), "")
    top_level$indexed <- top_level$done
  }
  for (call in calls) {
    alike <- top_level$index[top_level$heads == head_of(call)]
    same <- Filter(function(each) identical(as.list(each$call), as.list(call)), alike)
    if (length(alike)) return(c(same, alike)[[1]]$line)
  }
}

head_of <- function(call) if (is.name(call[[1]])) as.character(call[[1]]) else if (is.call(call[[1]])) deparse(call[[1]], nlines = 1) else ""

# Every call in the code, with the line on which its statement starts.
calls_in <- function(code, line) {
  if (!is.call(code)) return(NULL)
  lines <- if (identical(code[[1]], quote(`{`))) vapply(attr(code, "srcref"), `[`, 0L, 1) else rep(line, length(code))
  inner <- lapply(seq_along(code), function(part) if (is.call(code[[part]])) calls_in(code[[part]], lines[part]))
  c(list(list(call = code, line = line)), unlist(inner, recursive = FALSE))
}

# Those that the code attaches by name. With `qualified`, also those that it names before ::.
packages_in <- function(code, qualified = FALSE) {
  if (!is.call(code) && !is.expression(code)) return(NULL)
  head <- if (is.call(code) && is.name(code[[1]])) as.character(code[[1]]) else ""
  names_one <- head %in% c("library", if (qualified) c("require", "::", ":::")) && length(code) > 1
  own <- if (names_one && !any(c("character.only", "help") %in% names(code)) && !is.call(code[[2]])) as.character(code[[2]])
  # A branch may never be taken, so what is in one is not demanded before the script starts.
  if (!qualified && head %in% c("if", "function", "try", "tryCatch")) return(own)
  unique(c(own, unlist(lapply(as.list(code), function(part) if (!missing(part)) packages_in(part, qualified)))))
}

absent_packages <- function(qualified) {
  if (!qualified && !is.null(settings$document)) return(NULL) # only knitr can tell which chunks will run
  Filter(function(package) !nzchar(system.file(package = package)), packages_in(top_level$code, qualified))
}
