# Logs each use of a file's name, for file_log.py. The log is a file, so that forked workers add to it too.

# For each function, the arguments of its call to note_use(). Readers written in C, such as those of data.table, readr,
# haven and readxl, first pass the name to one of the functions that "touch" it. Those of foreign do not.
connection <- alist(description, connection_use(open))
listing <- alist(path, if (recursive) "tree" else "folder", paste0(if (ignore.case) "(?i)", pattern[1], ""))
reader <- alist(file, "read")
hasher <- alist(if (!missing(files)) files, "read")
watched <- list(
  base = list(
    file = connection, gzfile = connection, bzfile = connection, xzfile = connection, zstdfile = connection,
    unz = alist(description, "read"), load = reader, dyn.load = alist(x, "read"), readRenviron = alist(path, "read"),
    file.copy = alist(from, "read"), file.append = alist(file2, "read"),
    file.exists = alist(c(...), "probe"), file.access = alist(names, "probe"), file.info = alist(c(...), "touch"),
    normalizePath = alist(path, "touch"), path.expand = alist(path, "touch"),
    list.files = listing, dir = listing, list.dirs = alist(path, if (recursive) "tree" else "folder"),
    Sys.glob = alist(paths, "glob")
  ),
  utils = list(unzip = alist(zipfile, "read"), untar = alist(tarfile, "read")),
  tools = list(md5sum = hasher, sha256sum = hasher),
  foreign = list(
    read.dta = reader, read.spss = reader, read.xport = reader, lookup.xport = reader, read.dbf = reader,
    read.mtp = reader, read.systat = reader
  )
)

connection_use <- function(open) if (grepl("^[wa]", open[1])) "write" else if (nzchar(open[1])) "read" else "touch"

# Starts logging, and returns the function that stops it.
log_file_uses <- function(log) {
  watch_files()
  .AutoloadEnv$.start_file_log(log)
}

# Once in each R. It takes longer than a small call does, so an R that is to be copied does it beforehand.
watch_files <- function() {
  if (is.null(.AutoloadEnv$.start_file_log)) assign(".start_file_log", file_watcher(), .AutoloadEnv)
  NULL
}

file_watcher <- function() {
  is_on <- FALSE
  log <- seen <- NULL
  r_home <- paste0(R.home(), "/")

  note_use <- function(names, use, pattern = "", caller) {
    list(names, use, pattern) # an argument may itself read a file, so it is evaluated while logging is on
    if (!is_on || !is.character(names)) return()
    if (isTRUE(all(startsWith(names, r_home)))) return() # most uses are these, so they are let off quickly
    is_on <<- FALSE
    on.exit(is_on <<- TRUE)
    # What a package merely looks for, as data() does in ./data, is not the script's concern.
    if (!environmentName(topenv(caller)) %in% c("R_GlobalEnv", "base")) {
      if (use %in% c("folder", "tree", "glob")) return()
      if (use == "probe") use <- "touch"
    }
    is_address <- grepl("^(https?|ftps?)://", names, useBytes = TRUE)
    for (name in names[!is.na(names) & nzchar(names) & nchar(names, "bytes") < 1000 & !is_address]) {
      path <- absolute(name)
      key <- paste(use, pattern, path)
      if (is.null(seen[[key]]) && !belongs_to_r(path)) append_use(log, path, use, pattern)
      seen[[key]] <- TRUE
    }
  }

  watch <- function(package, ...) {
    attached <- intersect(paste0("package:", package), search())
    # A package that was loaded ahead of the code holds its own copies of what it imports.
    users <- if (package != "base") lapply(setdiff(loadedNamespaces(), "base"), function(user) parent.env(asNamespace(user)))
    for (place in c(asNamespace(package), lapply(attached, as.environment), users)) {
      for (name in Filter(function(name) exists(name, place, inherits = FALSE), names(watched[[package]]))) {
        logging <- place[[name]]
        note <- as.call(c(without_jit, as.call(c(note_use, watched[[package]][[name]], caller = quote(parent.frame())))))
        # With its old body still compiled, the function is too short for R to compile again.
        body(logging) <- call("{", do.call(substitute, list(note, list(connection_use = connection_use))), .Internal(bodyCode(logging)))
        rebind(place, name, logging)
      }
    }
  }

  for (package in names(watched)) {
    if (isNamespaceLoaded(package)) watch(package) else setHook(packageEvent(package, "onLoad"), watch)
  }
  function(path) {
    log <<- path
    seen <<- new.env()
    is_on <<- TRUE
    function() is_on <<- FALSE
  }
}

rebind <- function(place, name, value) {
  unlockBinding(name, place)
  assign(name, value, place)
  lockBinding(name, place)
}

absolute <- function(name) {
  path <- path.expand(sub("^file://", "", name, useBytes = !validEnc(name)))
  if (grepl("^([/\\\\]|[A-Za-z]:)", path, useBytes = TRUE)) path else paste0(getwd(), "/", path)
}

belongs_to_r <- function(path) {
  folders <- c(R.home(), .libPaths(), tempdir())
  any(startsWith(path, paste0(c(folders, normalizePath(folders, "/", mustWork = FALSE)), "/")))
}

# Five texts, each ended by a NUL, in one write.
append_use <- function(log, path, use, pattern) {
  is_file <- suppressWarnings(file.exists(path) && !dir.exists(path))
  modified <- if (is_file) sprintf("%.6f", as.numeric(file.mtime(path))) else ""
  md5 <- if (is_file && use == "read" && file.size(path) > 0) tools::md5sum(path) else ""
  record <- writeBin(unname(c(path, use, pattern, modified, md5)), raw())
  output <- file(log, "ab")
  on.exit(close(output))
  writeBin(record, output)
}
