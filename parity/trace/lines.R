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
  list(line = current_line())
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
  Filter(function(package) !nzchar(system.file(package = package)), packages_in(top_level$code, qualified))
}
