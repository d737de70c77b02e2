# The nodes and splits of some rpart trees. `x` has their predictors, and `names` says what to call each.
rpart_tables <- function(trees, x, names) {
  stacked <- function(column) unlist(lapply(trees, function(tree) .subset2(tree$frame, column)), use.names = FALSE)
  n_nodes <- vapply(trees, function(tree) length(.subset2(tree$frame, "n")), 0)
  index <- rep(seq_along(trees), n_nodes)
  is_split <- stacked("var") != "<leaf>"
  counts <- is_split + stacked("ncompete") + stacked("nsurrogate")
  node <- rep(seq_along(counts), counts)
  place <- sequence(counts) - 1
  none <- matrix(0, 0, 5, dimnames = list(NULL, c("count", "ncat", "improve", "index", "adj")))
  stored <- do.call(rbind, c(list(none), lapply(trees, `[[`, "splits")))
  variable <- as.character(rownames(stored))
  by_levels <- unname(vapply(x, function(column) is.factor(column) && !is.ordered(column), NA)[variable] | stored[, "ncat"] > 1)
  levels_sent <- function(side) replace(character(length(node)), by_levels, vapply(which(by_levels), function(i) {
    joined_levels(levels(x[[variable[i]]])[trees[[index[node[i]]]]$csplit[stored[i, "index"], seq_len(stored[i, "ncat"])] == side])
  }, ""))
  rules <- data.frame(
    variable = unname(names[variable]), left = c("<", ">=", "in")[1 + (stored[, "ncat"] > 0) + by_levels],
    cut = replace(unname(stored[, "index"]), by_levels, NA), levels = levels_sent(1), right_levels = levels_sent(3),
    improve = unname(stored[, "improve"])
  )
  own <- lapply(rules, function(column) {
    replace(column[ifelse(is_split, cumsum(counts) - counts + 1, NA_integer_)], !is_split, if (is.character(column)) "" else NA)
  })
  role <- c("split", "competitor", "surrogate")[1 + (place > 0) + (place > stacked("ncompete")[node])]
  list(
    nodes = data.frame(tree = index, own[names(own) != "improve"], size = stacked("n")), node_risk = stacked("dev"), node_improve = own$improve,
    splits = data.frame(tree = index[node], node = sequence(n_nodes)[node], role = role, rules[names(rules) != "improve"]), split_improve = rules$improve
  )
}

# The numbers of the nodes that are split in one tree and leaves in a smaller one. The tree package numbers them alike.
nodes_made_leaves <- function(whole, smaller) {
  leaves <- function(fit) as.numeric(rownames(fit$frame))[fit$frame$var == "<leaf>"]
  as.list(setdiff(leaves(smaller), leaves(whole)))
}
