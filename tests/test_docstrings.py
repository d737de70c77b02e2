"""Every name in the API reference documents its parameters, and no others."""

import dataclasses
import enum
import inspect
import pkgutil
import re
from pathlib import Path

PAGES = sorted((Path(__file__).parents[1] / "docs" / "api").glob("*.md"))
PACKAGES = ("parity", "pyimpl", "rbridge")


def public_names():
    for path in re.findall(r"^::: (\S+)", "\n".join(page.read_text(encoding="utf-8") for page in PAGES), re.MULTILINE):
        found = pkgutil.resolve_name(path)
        if inspect.ismodule(found):
            own = [name for name, value in vars(found).items() if getattr(value, "__module__", None) == path]
            for name in getattr(found, "__all__", own):
                yield from with_methods(f"{path}.{name}", getattr(found, name))
        else:
            yield from with_methods(path, found)


def with_methods(path, value):
    if "._" in path or not (inspect.isclass(value) or inspect.isroutine(value)):
        return
    yield path, value
    if inspect.isclass(value):
        for name, method in inspect.getmembers(value, inspect.isroutine):
            if (getattr(method, "__module__", None) or "").startswith(PACKAGES):
                yield from with_methods(f"{path}.{name}", method)


def section(value, title):
    """The names that a numpydoc section lists."""
    text = inspect.cleandoc(value.__doc__)
    body = re.search(rf"^{title}\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", text, re.DOTALL | re.MULTILINE)
    heads = re.findall(r"^([\w*][\w*, ]*?)(?: :.*)?$", body[1] if body else "", re.MULTILINE)
    return {name.strip("* ") for head in heads for name in head.split(",")}


def faults(value):
    if not value.__doc__:
        return ["no docstring"]
    listed = section(value, "Parameters")
    if isinstance(value, enum.EnumType):
        taken, needed, covered = set(), set(value.__members__), section(value, "Attributes")
    elif inspect.isclass(value) and issubclass(value, Exception):
        taken = needed = covered = set()
    else:
        taken = set(inspect.signature(value).parameters) - {"self"}
        needed, covered = {name for name in taken if not name.startswith("_")}, listed
        if dataclasses.is_dataclass(value):
            # A record's inherited fields are its base's to document.
            needed, covered = needed & inspect.get_annotations(value).keys(), listed | section(value, "Attributes")
    return [f"lacks {name}" for name in sorted(needed - covered)] + [
        f"has no {name}" for name in sorted(listed - taken)
    ]


def test_public_names_document_their_parameters_and_no_others():
    names = dict(public_names())
    assert {"pyimpl.AdaBoost.fit", "parity.compare", "parity.datasets.load", "rbridge.RSession.call"} <= names.keys()
    assert {path: found for path, value in names.items() if (found := faults(value))} == {}
