"""One self-contained HTML page of text, tables and plots. Everything put on it is escaped."""

import base64
import io
import platform
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import TYPE_CHECKING, Any

from parity.ground.verdict import Finding

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

PAGE_INCHES = 10.0  # a plot this wide fills the page
BLUE, RED = "#1f5fa8", "#a41414"

_STYLE: Any = {
    "svg.fonttype": "none",  # the browser has fonts for more alphabets than matplotlib
    "text.parse_math": False,  # a $ in a user's column name is only a $
    "svg.hashsalt": "parity",  # the same plot gives the same bytes
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


@dataclass(frozen=True)
class Table:
    """The index is not shown. Floats get `digits` significant digits, and NaN is "undefined"."""

    rows: "pd.DataFrame"
    caption: str = ""
    digits: int = 4


@dataclass(frozen=True)
class Plot:
    """`draw` fills an empty figure."""

    caption: str
    draw: Callable[["Figure"], object]
    inches: tuple[float, float] = (7.5, 3.4)


@dataclass(frozen=True)
class Code:
    """Text whose lines and spaces are kept. It may be a cell of a table."""

    text: str


@dataclass(frozen=True)
class Number:
    """A cell that is already written out, and is aligned as a number."""

    text: str

    def __str__(self) -> str:
        return self.text


Block = str | Table | Plot | Code


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def render(title: str, sections: Sequence[Section], command: str, r_versions: Mapping[str, str] | None = None) -> bytes:
    """The page ends with the versions in use, and the `command` that repeats it."""
    import jinja2

    loader = jinja2.PackageLoader("parity.views", "")
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters |= {"kind": lambda block: type(block).__name__, "cell": _cell, "tone": _tone, "svg": _svg}
    ours = {"Python": platform.python_version()} | {name: metadata.version(name) for name in ("r-parity", "numba")}
    versions = ", ".join(f"{name} {version}" for name, version in (ours | dict(r_versions or {})).items())
    closing = Section("To repeat this", [Code(command), f"Made with {versions}."])
    return templates.get_template("page.html").render(title=title, sections=[*sections, closing]).encode()


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, Code):
        return value.text
    if not isinstance(value, float):
        return "" if value is None else str(value)
    if value != value:
        return "undefined"
    return f"{value:,.0f}" if abs(value) >= 10**digits - 0.5 else f"{value:.{digits}g}"


def _tone(value: Any) -> str:
    if isinstance(value, Finding):
        return "agrees" if value.agrees else "differs" if value.differs else "open"
    return "number" if isinstance(value, int | float | Number) else "code" if isinstance(value, Code) else "text"


def _svg(plot: Plot) -> str:
    import matplotlib
    from matplotlib.figure import Figure

    content = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(plot.inches, layout="constrained")
        plot.draw(figure)
        figure.savefig(content, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    legible = re.sub(rb"[\x00-\x08\x0b-\x1f]", b" ", content.getvalue())  # XML allows no control characters
    return base64.b64encode(legible).decode()
