# Opens an R file that the Python reader cannot, and saves each data frame in it as plain vectors.

KEPT <- c("class", "levels", "labels", "na_values", "na_range")

# attr and unclass, since a method of the object's class may need a package that is not installed.
is_frame <- function(object) typeof(object) == "list" && "data.frame" %in% attr(object, "class")

# A new vector, so that it is saved in full and not as a rule for making it.
plain_vector <- function(values) {
  attributes(values) <- NULL
  values <- c(values, values[0])
  if (is.character(values)) enc2utf8(values) else values
}

plain_column <- function(column) {
  is_plain <- typeof(column) %in% c("logical", "integer", "double", "character")
  if (!is_plain || any(attr(column, "dim")[-1] != 1)) return(list())
  kept <- Filter(is.atomic, attributes(column)[intersect(KEPT, names(attributes(column)))])
  named <- function(values) `names<-`(plain_vector(values), if (!is.null(names(values))) plain_vector(names(values)))
  `attributes<-`(plain_vector(column), lapply(kept, named))
}

# Gives the shape of each data frame, and saves the n-th as n.rds unless it is past a limit.
save_frames <- function(path, folder, is_workspace, most_rows, most_columns, most_cells) {
  objects <- if (is_workspace) {
    workspace <- new.env()
    mget(load(path, workspace), workspace)
  } else {
    object <- readRDS(path)
    if (is_frame(object)) list(table = object) else if (typeof(object) == "list") unclass(object)
  }
  frames <- Filter(is_frame, if (!is.null(names(objects))) objects)
  rows <- vapply(frames, function(frame) as.double(.row_names_info(frame, 2L)), 0)
  columns <- vapply(frames, function(frame) as.double(length(unclass(frame))), 0)
  for (at in which(rows <= most_rows & columns <= most_columns & rows * columns <= most_cells)) {
    frame <- unclass(frames[[at]])
    plain <- structure(lapply(frame, plain_column), names = plain_vector(as.character(names(frame))), class = "data.frame")
    saveRDS(plain, file.path(folder, paste0(at, ".rds")), compress = FALSE, version = 2)
  }
  list(names = as.character(names(frames)), rows = unname(rows), columns = unname(columns))
}
