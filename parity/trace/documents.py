"""The script that R is given for an R Markdown or Quarto document. documents.R does the knitting."""

import re

SUFFIXES = (".rmd", ".qmd")

_CHUNK = re.compile(r"^([ \t>]*)(`{3,})[ \t]*\{r\b([^\n]*)\}[ \t]*\n(.*?)^[ \t>]*\2`*[ \t]*$", re.M | re.S | re.I)
_OFF_IN_HEADER = re.compile(r"\beval\s*=\s*F(ALSE)?\b")
_OFF_IN_COMMENT = re.compile(r"^[ \t>]*#\|\s*eval\s*[:=]\s*false\b", re.M | re.I)
_INLINE = re.compile(r"`(r|\{r\}) [^`]+`")
_CHILD = re.compile(r"^[ \t>]*(`{3,}[ \t]*\{r\b.*\bchild\s*=|#\|\s*child\s*[:=]|\{\{<\s*include\b)", re.M)
_KNIT = 'getOption("parity.trace.knit")()'


def script_for(document: str) -> tuple[str, tuple[str, ...]]:
    """Its first line, where no chunk can have code, knits the document. An R without knitr goes on to the chunks."""
    code, left_out = code_of(document)
    return _KNIT + code, left_out


def how_it_ran(versions: dict[str, str], obstacle: str, lacks_python: bool) -> str:
    """`versions` are those of the packages that knitted it, and `obstacle` is what kept it from being rendered."""
    python = " Its Python chunks were left out, since this R lacks reticulate." * lacks_python
    if "rmarkdown" in versions:
        return f"The document was run with rmarkdown::render.{python}"
    if "knitr" in versions:
        return f"The document was run with knitr::knit, which writes only Markdown, since {obstacle}.{python}"
    return "Only the document's chunks were run, and no output document was written, since this R lacks knitr."


def code_of(document: str) -> tuple[str, tuple[str, ...]]:
    """The code of its chunks with all else left blank, and what that leaves out."""
    lines = [""] * (document.count("\n") + 1)
    for chunk in _CHUNK.finditer(document):
        indent, _, options, code = chunk.groups()
        if not (_OFF_IN_HEADER.search(options) or _OFF_IN_COMMENT.search(code)):
            first = document.count("\n", 0, chunk.start(4))
            own = [line.removeprefix(indent) for line in code.split("\n")[:-1]]
            lines[first : first + len(own)] = own
    has_inline = _INLINE.search(_CHUNK.sub("", document))
    left_out = {"the document's inline R code": has_inline, "its child documents": _CHILD.search(document)}
    return "\n".join(lines) + "\n", tuple(part for part, is_there in left_out.items() if is_there)
