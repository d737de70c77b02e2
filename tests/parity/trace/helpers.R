fit_tree <- function(rows) {
  tree(Species ~ ., rows)
}
