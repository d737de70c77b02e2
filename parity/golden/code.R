# Runs a user's code as a script would, and spells out its result in parts that can leave R.

scope <- environment()
parent.env(scope) <- baseenv() # nothing that the code defines or attaches can mask what is used here

run_code <- function(code, data, seed) {
  # Files are no part of the input hash, and a plot must not land in the user's project.
  setwd(tempdir())
  list2env(as.list(data), globalenv())
  script <- parse(text = code, keep.source = FALSE, encoding = "UTF-8")
  set.seed(seed)
  value <- eval(script, globalenv())
  packages <- setdiff(loadedNamespaces(), rownames(utils::installed.packages(.Library, priority = "base")))
  list(result = spell_out(value, "result"), packages = sort(packages))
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
