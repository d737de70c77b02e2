# Knits a document, and follows knitr through it. knitr keeps no line numbers with the code that it runs.

# `source` is the file being knitted, `statement` the code being run, and `definitions` the statements with functions.
document <- list2env(list(definitions = list()))

# The script that R is given holds the document's chunks, after a first line that calls this. Only without knitr does
# it return, and leave R to run those.
options(parity.trace.knit = if (!is.null(settings$document)) function() {
  options(parity.trace.knit = NULL)
  if (lacks("knitr")) return(invisible())
  document$chunks <- top_level$code
  begin_statement(list(line = 1L))
  follow_knitr()
  if (lacks("reticulate")) leave_out_python()
  obstacle <- obstacle_to_rendering()
  versions <- list(knitr = getNamespaceVersion("knitr")[[1]])
  if (is.null(obstacle)) versions$rmarkdown <- getNamespaceVersion("rmarkdown")[[1]]
  write_record(list(kind = "document", obstacle = obstacle, versions = versions))
  if (is.null(obstacle)) rmarkdown::render(settings$document, envir = globalenv()) else knit_only()
  top_level$done <- length(top_level$code)
  quit("no")
})

lacks <- function(package) !nzchar(system.file(package = package))

is_quarto <- function() grepl("[.]qmd$", settings$document, ignore.case = TRUE)

obstacle_to_rendering <- function() {
  if (is_quarto()) return("parity does not run Quarto")
  if (lacks("rmarkdown")) return("this R lacks rmarkdown")
  if (!rmarkdown::pandoc_available()) return("rmarkdown finds no pandoc")
  output <- front_matter()[["output"]]
  format <- c(names(output), unlist(output), "")[1]
  package <- sub("::.*", "", format)
  if (package != format && lacks(package)) return(paste("this R lacks", package))
  if (grepl("pdf_|beamer_", format) && !nzchar(Sys.which("pdflatex")) && !tinytex::is_tinytex()) "there is no LaTeX"
}

front_matter <- function() {
  lines <- xfun::read_utf8(settings$document)
  rules <- grep("^(---|[.]{3})\\s*$", lines)
  if (length(rules) < 2 || any(nzchar(trimws(lines[seq_len(rules[1] - 1)])))) return(NULL)
  text <- lines[rules[1]:(rules[2] - 1)]
  as.list(yaml::yaml.load(text, eval.expr = FALSE, handlers = list(expr = function(code) parse(text = code))))
}

# knitr would stop at the first Python chunk, and the calls in the R chunks after it would get no verdict.
leave_out_python <- function() {
  python <- knitr::knit_engines$get("python")
  knitr::knit_engines$set(python = function(options) {
    if (isFALSE(options$python.reticulate)) return(python(options))
    if (!isFALSE(options$eval)) write_record(list(kind = "python"))
    knitr::engine_output(options, options$code, NULL)
  })
}

# With what rmarkdown and Quarto would have set up: knitr alone has no params, and goes on after an error.
knit_only <- function() {
  params <- knitr::knit_params(xfun::read_utf8(settings$document))
  if (length(params)) assign("params", lapply(params, `[[`, "value"), globalenv())
  knitr::opts_chunk$set(error = FALSE)
  if (is_quarto()) {
    front <- front_matter()
    execute <- as.list(front[["execute"]])
    shared <- execute[intersect(names(execute), c("eval", "echo", "warning", "error", "include", "cache"))]
    knitr::opts_chunk$set(Filter(is.logical, shared))
    knitr::opts_chunk$set(as.list(front$knitr$opts_chunk))
    knitr::opts_knit$set(as.list(front$knitr$opts_knit))
  }
  knitr::knit(basename(settings$document), envir = globalenv())
}

# Quarto rewrites these two before knitr sees them. Each stays on its line.
as_quarto_would <- function(lines) {
  lines <- gsub("(?<!`)`\\{r\\} ", "`r ", lines, perl = TRUE)
  include <- "^\\s*\\{\\{<\\s*include\\s+[\"']?([^\"'`\\\\]+[.](qmd|Rmd|rmd|md))[\"']?\\s*>\\}\\}\\s*$"
  sub(include, "`r knitr::knit_child('\\1', quiet = TRUE)`", lines, perl = TRUE)
}

follow_knitr <- function() {
  knitr <- asNamespace("knitr")
  replace <- function(name, value) {
    force(value)
    unlockBinding(name, knitr)
    assign(name, value, knitr)
    lockBinding(name, knitr)
  }
  process_file <- knitr$process_file
  process_group <- knitr$process_group
  cache <- knitr$cache
  load <- cache$load

  replace("process_file", function(text, ...) {
    outer <- mget(c("source", "statement"), document, ifnotfound = list(NULL))
    if (is.null(outer$source)) follow_evaluation()
    source <- document$source <- source_being_knitted(text, parent.frame(), outer)
    knitr$knit_concord$set(offset = NULL) # a child that inline code knits would start with its parent's
    on.exit({
      document$source <- outer$source
      begin_statement(outer$statement$place, outer$statement$code, outer$statement$calls)
    })
    # A mistake in a chunk's header is found before any chunk is run.
    withCallingHandlers(
      process_file(if (is_quarto()) as_quarto_would(text) else text, ...),
      error = function(error) if (is.null(source$next_line)) begin_block()
    )
  })
  replace("process_group", function(group) {
    source <- document$source
    source$block <- sum(source$block, 1L)
    begin_block()
    # knitr refuses inline code with a mistake in syntax before our hook sees it.
    is_further <- function() identical(document$source, source) && block_lines()[1] > source$next_line
    withCallingHandlers(process_group(group), error = function(error) if (is_further()) begin_block())
  })
  cache$load <- function(...) {
    chunk <- knitr::opts_current$get()
    if (identical(chunk$engine, "R") && !isFALSE(chunk$eval)) write_record(c(list(kind = "cached"), document$statement$place))
    load(...)
  }
  replace("cache", cache)
}

# `knit` is the frame of knitr::knit. Text that the document makes up is placed at the statement that knits it.
source_being_knitted <- function(text, knit, outer) {
  source <- list2env(list(lines = text, is_main = is.null(outer$source)))
  if (!source$is_main && isTRUE(knit$in.file)) source$file <- normalizePath(knit$input)
  if (!source$is_main && is.null(source$file)) source$place <- outer$statement$place
  source$bare <- bare(text)
  source
}

# knitr takes the indent of a chunk off its code.
bare <- function(lines) gsub("^[ \t>]+|\\s+$", "", lines)

place_at <- function(line) {
  source <- document$source
  if (!is.null(source$place)) source$place else c(if (!source$is_main) list(file = source$file), list(line = line))
}

# The first and last line of the chunk, the text or the inline code that knitr has reached.
block_lines <- function() {
  known <- asNamespace("knitr")$knit_concord$get()
  sizes <- known$inlines[seq_len(c(document$source$block, known[["block"]], 0)[1])]
  c(sum(head(sizes, -1), known[["offset"]][1], 1L), sum(sizes))
}

# An older knitr does not say on which line of its text inline code is.
inline_line <- function(code) {
  first <- block_lines()[1]
  if (!is.null(asNamespace("knitr")$knit_concord$get("offset"))) return(first)
  source <- document$source
  written <- paste0("`r ", sub("\n.*", "", code))
  counts <- vapply(gregexpr(written, source$lines, fixed = TRUE), function(found) sum(found > 0), 0L)
  lines <- rep(seq_along(counts), counts)
  source$inline <- c(source$inline, paste(first, written))
  c(na.omit(lines[lines >= first][sum(source$inline == paste(first, written))]), first)[1]
}

begin_block <- function() {
  document$source$next_line <- first <- block_lines()[1]
  begin_statement(place_at(first))
}

follow_evaluation <- function() {
  hooks <- knitr::knit_hooks$get()
  knitr::knit_hooks$set(
    evaluate = function(code, ..., output_handler) {
      tryCatch(parse(text = code, keep.source = FALSE), error = function(error) begin_mistake(code, error))
      output_handler$source <- function(source) {
        begin_chunk_code(strsplit(source$src, "\n", fixed = TRUE)[[1]])
        source
      }
      hooks$evaluate(code, ..., output_handler = output_handler)
    },
    evaluate.inline = function(code, ...) {
      document$source$next_line <- first <- inline_line(code)
      begin_code(code, place_at(first), is_in_file = is.null(document$source$place))
      hooks$evaluate.inline(code, ...)
    }
  )
}

begin_mistake <- function(code, error) {
  line <- suppressWarnings(as.integer(sub("^.*?:([0-9]+):[0-9]+:.*$", "\\1", conditionMessage(error))))
  first <- find_lines(code, document$source$bare, document$source$next_line)
  if (!is.na(first + line)) begin_statement(place_at(first + min(line, length(code)) - 1L))
}

# A chunk may run code that is written in another chunk, or in the files of its `file` option.
begin_chunk_code <- function(lines) {
  if (!any(grepl("^\\s*[^#[:space:]]", lines))) return()
  source <- document$source
  if (!is.null(source$place)) return(begin_code(lines, source$place, is_in_file = FALSE))
  for (file in Filter(file.exists, as.character(knitr::opts_current$get("file")))) {
    first <- find_lines(lines, bare(xfun::read_utf8(file)), 1L)
    if (!is.na(first)) return(begin_code(lines, list(file = normalizePath(file), line = first)))
  }
  block <- block_lines()
  first <- find_lines(lines, source$bare[seq_len(block[2])], source$next_line)
  if (!is.na(first)) source$next_line <- first + length(lines) else first <- find_lines(lines, source$bare, 1L)
  begin_code(lines, place_at(if (is.na(first)) block[1] else first), is_in_file = !is.na(first))
}

# The first line, at `from` or later, at which `among` has these lines.
find_lines <- function(lines, among, from) {
  lines <- bare(lines)
  starts <- which(among == lines[1])
  for (start in starts[starts >= from]) if (identical(among[start + seq_along(lines) - 1L], lines)) return(start)
  NA_integer_
}

# Code that is not written at `place` has all its calls placed there.
begin_code <- function(lines, place, is_in_file = TRUE) {
  code <- tryCatch(parse(text = lines, keep.source = TRUE), error = function(error) expression())
  starts <- vapply(attr(code, "srcref"), `[`, 0L, 1)
  # R can run code that is nested too deeply for us to walk, such as a formula of a thousand terms.
  calls <- tryCatch(unlist(Map(calls_in, as.list(code), starts), recursive = FALSE), error = function(error) NULL)
  calls <- lapply(calls, function(each) {
    list(call = each$call, place = replace(place, "line", place$line + is_in_file * (each$line - 1L)))
  })
  names(calls) <- vapply(calls, function(each) head_of(each$call), "")
  begin_statement(place, as.call(c(quote(`{`), as.list(code))), calls)
  if (!"function" %in% names(calls)) return()
  for (each in as.list(code)) {
    if (!is_call_to(each, c("<-", "<<-", "="))) next
    name <- c(all.vars(each[[2]]), as.character(each[[2]]))[1]
    document$definitions[[name]] <- c(calls, if (is.call(each[[2]])) document$definitions[[name]])
  }
}

# The rest of the watcher sees the statement as the next of a script, at the line that the main document has reached.
begin_statement <- function(place, code = NULL, calls = list()) {
  close_lost_calls(sys.frames())
  note_stream()
  document$statement <- list(place = place, code = code, calls = calls)
  top_level$code <- c(as.expression(list(code)), document$chunks)
  if (is.null(place$file)) {
    top_level$starts <- place$line
    note_progress()
  }
}

# The innermost of the calls in progress that is written in the statement, or in a function that it leads to.
place_in_document <- function(calls) {
  defined <- function(code) unlist(unname(document$definitions[intersect(all.names(code), names(document$definitions))]), FALSE)
  place <- document$statement$place
  known <- c(document$statement$calls, defined(document$statement$code))
  for (call in calls) {
    alike <- known[names(known) == head_of(call)]
    if (!length(alike)) next
    text <- deparse(call, nlines = 100)
    same <- Find(function(each) identical(deparse(each$call, nlines = 100), text), alike)
    if (is.null(same)) next
    place <- same$place
    known <- c(defined(call), known)
  }
  place
}
