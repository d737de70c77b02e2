"""The R code of an R Markdown or Quarto document, on the lines that it has there."""

import re

SUFFIXES = (".rmd", ".qmd")

_CHUNK = re.compile(r"^([ \t>]*)(`{3,})[ \t]*\{r\b([^\n]*)\}[ \t]*\n(.*?)^[ \t>]*\2`*[ \t]*$", re.M | re.S | re.I)
_OFF_IN_HEADER = re.compile(r"\beval\s*=\s*F(ALSE)?\b")
_OFF_IN_COMMENT = re.compile(r"^[ \t>]*#\|\s*eval\s*[:=]\s*false\b", re.M | re.I)
_INLINE = re.compile(r"`(r|\{r\}) [^`]+`")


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
    return "\n".join(lines) + "\n", ("the document's inline R code",) * bool(has_inline)
