# What a port takes from the script's own words: the names of results and data, and the seeds that it sets.

watch_seeds <- function() {
  watched <- base::set.seed
  body(watched) <- call("{", body(watched), as.call(list(note_seed, quote(seed))), quote(invisible()))
  unlockBinding("set.seed", baseenv())
  assign("set.seed", watched, baseenv())
  lockBinding("set.seed", baseenv())
}

# Its place is worked out only when a call follows, since a simulation may set a million seeds.
note_seed <- function(seed) {
  if (watch$is_busy) return()
  for (call in watch$active) if (isTRUE(call$recorder$restores_stream)) return()
  watch$n_seeds <- sum(watch$n_seeds, 1)
  watch$seed <- if (!is.null(seed)) list(value = seed, calls = sys.calls(), line = current_line())
}

last_seed <- function() {
  seed <- watch[["seed"]]
  if (is.null(seed)) return(NULL)
  has_source <- any(vapply(seed$calls, function(call) !is.null(attr(call, "srcref")), NA))
  place <- if (has_source) current_place(seed$calls) else list(line = seed$line)
  c(list(value = suppressWarnings(as.integer(seed$value[[1]])), number = watch$n_seeds), place)
}

# Of the call in frame `number`. It evaluates nothing of the script's.
origin_of <- function(number) {
  arguments <- as.list(sys.call(number))[-1]
  words <- vapply(arguments, function(part) if (!missing(part) && is.language(part)) words_of(part) else "", "")
  c(
    list(statement_line = current_line(), words = unname(words), keywords = names(arguments), seed = last_seed()),
    tryCatch(assignment_of(number), error = function(error) NULL)
  )
}

# The variables in an expression: cohort[-train, ] is "cohort not train". A formula is "~".
words_of <- function(code) {
  if (is_call_to(code, "~")) return("~")
  if (!is.call(code)) return(if (is.name(code)) as.character(code) else "")
  parts <- vapply(as.list(code)[-1], function(part) if (missing(part)) "" else words_of(part), "")
  parts <- unique(parts[nzchar(parts)])
  is_negated <- is_call_to(code, "!=") || (length(code) == 2 && is_call_to(code, c("-", "!")))
  paste(append(parts, if (is_negated && length(parts)) "not", max(length(parts) - 1, 0)), collapse = " ")
}

is_call_to <- function(code, names) is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% names

is_same_call <- function(code, call) {
  if (is_call_to(code, "%>%")) return(is.call(code[[3]]) && identical(code[[3]][[1]], call[[1]]))
  is.call(code) && identical(code[[1]], call[[1]]) && identical(deparse(code), deparse(call))
}

# A result that a function of the script only hands on is named where that function is called.
assignment_of <- function(number) {
  repeat {
    call <- sys.call(number)
    places <- Filter(Negate(is.null), lapply(sys.calls()[seq_len(number)], attr, "srcref"))
    statement <- if (length(places)) parse(text = as.character(places[[length(places)]]), keep.source = FALSE)
    for (code in c(as.list(statement), as.list(top_level$code[top_level$done + 1]))) {
      if (!is.null(found <- assignment_in(code, call))) return(found)
    }
    parent <- sys.parents()[number]
    if (parent < 1 || parent >= number) return(NULL)
    last <- body(sys.function(parent))
    while (is_call_to(last, c("{", "return", "invisible")) && length(last) > 1) last <- last[[length(last)]]
    if (!is_same_call(last, call)) return(NULL)
    number <- parent
  }
}

assignment_in <- function(code, call) {
  if (!is.call(code)) return(NULL)
  if (is_call_to(code, c("<-", "<<-", "="))) {
    value <- code[[3]]
    target <- code[[2]]
    while (is_call_to(target, c("[", "[["))) target <- target[[2]]
    while (is_call_to(value, c("$", "[", "[["))) value <- value[[2]]
    if (is_same_call(value, call)) return(list(target = words_of(target), is_part = !identical(value, code[[3]])))
  }
  for (part in as.list(code)) if (!missing(part) && !is.null(found <- assignment_in(part, call))) return(found)
}
