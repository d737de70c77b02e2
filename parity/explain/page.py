"""An explanation as sections of a page."""

from typing import TYPE_CHECKING

import pandas as pd

from parity.explain.explanation import Explanation
from parity.procedures.conventions import text
from parity.procedures.conventions.metric import Figure
from parity.views.page import Plot, Section, Table

if TYPE_CHECKING:
    import matplotlib.figure


def sections(explanation: Explanation) -> list[Section]:
    return [*([_steps(explanation)] if explanation.steps else []), _figures(explanation)]


def _steps(explanation: Explanation) -> Section:
    (start, end), steps = explanation.between, explanation.steps
    rows = [(start, "", text.number(steps[0].before), "")] + [
        (text.switch_text(step), text.change_text(step), text.number(step.after), "\n".join(text.blame_lines(step)))
        for step in text.with_effect(steps)
    ]
    table = Table(pd.DataFrame(rows, columns=["Step", "Change", "Figure", "Responsible"]))
    return Section(f"From {start} to {end}", [table, *text.idle_lines(steps)])


def _figures(explanation: Explanation) -> Section:
    figures = [each for each in explanation.figures if not each.slip or each.label in explanation.matches]
    rows = [
        (each.label, "" if each.value is None else text.number(each.value), each.reason or each.meaning)
        for each in figures
    ]
    table = pd.DataFrame(rows, columns=["Convention", "Figure", "Meaning"])
    caption = f"The {explanation.case} of the same predictions."
    if explanation.matches:
        table[f"Gives {explanation.value}"] = ["yes" * (each.label in explanation.matches) for each in figures]
        caption += f" Diamonds give {explanation.value}."
    drawn = [each for each in figures if each.value is not None and not each.is_area]
    plot = Plot(caption, lambda canvas: _draw(canvas, drawn, explanation), (7.5, 0.7 + 0.22 * len(drawn)))
    return Section("Every convention", [plot, Table(table)])


def _draw(canvas: "matplotlib.figure.Figure", figures: list[Figure], explanation: Explanation) -> None:
    axes = canvas.add_subplot(xlabel=explanation.case, ylim=(len(figures) - 0.5, -0.5))
    axes.set_yticks(range(len(figures)), [figure.label for figure in figures])
    axes.grid(axis="y", color="0.92")
    for place, figure in enumerate(figures):
        axes.plot(figure.value or 0, place, "C1D" if figure.label in explanation.matches else "C0o")
