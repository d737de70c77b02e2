"""Figures and steps as lines of text."""

from collections.abc import Sequence
from decimal import Decimal

from parity.procedures.conventions.metric import NOISE, Figure, Step


def number(value: float) -> str:
    return f"{value:.6f}"


def figure_lines(figures: Sequence[Figure], with_complement: bool) -> list[str]:
    width = max(len(figure.label) for figure in figures)
    lines = [f"{'convention':<{width}}  {'C':<8}  1 - C"] if with_complement else []
    for figure in figures:
        if figure.value is None:
            lines.append(f"{figure.label:<{width}}  not computed. {figure.reason}")
        else:
            values = [figure.value, 1 - figure.value] if with_complement else [figure.value]
            lines.append("  ".join([f"{figure.label:<{width}}", *map(number, values), figure.meaning]))
    return lines


def switch_text(step: Step) -> str:
    return ", ".join(f"{name}: {old} -> {new}" for name, (old, new) in step.switches.items())


def change_text(step: Step) -> str:
    """The difference of the rounded figures, so that the printed steps add up too."""
    return f"{Decimal(number(step.after)) - Decimal(number(step.before)):+f}"


def blame_lines(step: Step) -> list[str]:
    if not step.culprits:
        return [f"touches {step.what}"] if step.what else []
    return [f"touches {step.what}; most of all:", *(f"  {each.text} ({each.change:+.2g})" for each in step.culprits)]


def with_effect(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if abs(step.change) > NOISE]


def idle_lines(steps: Sequence[Step]) -> list[str]:
    idle = [name for step in steps if abs(step.change) <= NOISE for name in step.switches]
    return [f"No effect here: {', '.join(idle)}."] if idle else []


def step_lines(start: str, end: str, steps: Sequence[Step]) -> list[str]:
    if not steps:
        return [f"{start} and {end} have the same switches."]
    lines = [f" {number(steps[0].before)}  {start}"]
    for step in with_effect(steps):
        lines += [f"{change_text(step)}  {switch_text(step)}", *(" " * 13 + line for line in blame_lines(step))]
    return [*lines, f"={number(steps[-1].after)}  {end}", *idle_lines(steps)]
