# Runs a user's code as a script would, and spells out its result in parts that can leave R.

scope <- environment()
parent.env(scope) <- baseenv() # nothing that the code defines or attaches can mask what is used here

PART_OF_R <- c("base", "compiler", "datasets", "graphics", "grDevices", "grid", "methods", "parallel", "splines", "stats", "stats4", "tcltk", "tools", "utils")

# The part of `code` that starts at each of `lines` runs in the folder at the same place in `folders`.
run_code <- function(...) without_jit(run_as_script(...))

prepare_for_code <- function() without_jit(watch_files())

# Compiling our own helpers would take longer than a small call does.
without_jit <- function(code) {
  level <- compiler::enableJIT(0)
  on.exit(compiler::enableJIT(level))
  code
}

run_as_script <- function(code, data, seed, lines, folders, log) {
  setwd(tempdir())
  on.exit(setwd(tempdir()))
  options(device = function(...) grDevices::pdf(NULL)) # no Rplots.pdf in the user's project
  list2env(as.list(data), globalenv())
  script <- parse(text = code, keep.source = FALSE, encoding = "UTF-8")
  moves <- folder_moves(code, lines, folders)
  stop_logging <- log_file_uses(log)
  on.exit(stop_logging(), add = TRUE)
  set.seed(seed)
  value <- NULL
  jit_level <- 3 # R's default
  for (i in seq_along(script)) {
    if (!is.na(moves[i])) setwd(moves[i])
    compiler::enableJIT(jit_level)
    value <- eval(script[i], globalenv())
    jit_level <- compiler::enableJIT(0)
  }
  packages <- setdiff(loadedNamespaces(), PART_OF_R)
  list(result = spell_out(value, "result"), packages = sort(packages))
}

# For each expression, the folder to go to first, or NA to stay where the code has left R.
folder_moves <- function(code, lines, folders) {
  if (length(folders) < 2) return(c(folders, NA))
  references <- attr(parse(text = code, keep.source = TRUE, encoding = "UTF-8"), "srcref")
  part <- findInterval(vapply(references, function(reference) reference[8], 1L), lines)
  ifelse(duplicated(part), NA, folders[part])
}

spell_out <- function(value, path) {
  if (is.null(value)) return(list(kind = "null"))
  refuse_unsupported(value, path)
  if (is.list(value)) return(spell_out_list(value, path))
  is_text <- is.character(value) || is.factor(value)
  plain <- as.vector(if (is.factor(value)) as.character(value) else unclass(value))
  list(
    kind = if (is_text) "text" else if (is.logical(value)) "logical" else "number",
    values = if (is_text) plain else as.double(plain),
    # Surv and others have their own idea of length and names.
    shape = as.list(if (is.null(attr(value, "dim"))) length(plain) else unname(attr(value, "dim"))),
    labels = if (is.null(attr(value, "dim"))) list(attr(value, "names")) else unname(attr(value, "dimnames")),
    levels = if (is.factor(value)) levels(value)
  )
}

spell_out_list <- function(value, path) {
  is_frame <- is.data.frame(value)
  items <- unclass(value)
  names <- names(items)
  paths <- paste0(path, "[[", seq_along(items), "]]")
  paths[nzchar(names)] <- paste0(path, "$", names[nzchar(names)])
  list(
    kind = if (is_frame) "frame" else "list",
    items = lapply(seq_along(items), function(i) spell_out(items[[i]], paths[i])),
    labels = if (is_frame) list(if (.row_names_info(value) > 0) rownames(value), names) else list(names)
  )
}

refuse_unsupported <- function(value, path) {
  advice <- if (inherits(value, c("Date", "POSIXt", "integer64"))) {
    "Return format() or as.numeric() of it."
  } else if (is.complex(value)) {
    "Return Re() and Im() of it."
  } else if (is.list(value) && !is.data.frame(value) && length(dim(value)) > 1) {
    "Return a plain list, or unlist() it."
  } else if (!typeof(value) %in% c("list", "double", "integer", "logical", "character")) {
    paste("Return vectors, factors, matrices, data frames or lists of them.",
          "From a fitted model, return the figures to compare, such as coef(fit) or predict(fit).")
  }
  if (!is.null(advice)) stop(path, " has class '", class(value)[1], "', which cannot be compared. ", advice, call. = FALSE)
}
