"""The builds of randomForestSRC that a paper may have used."""

from typing import Any, NamedTuple

from pyimpl.forest.releases import CURRENT, RELEASES, release_named


class Build(NamedTuple):
    """It stands for all the `versions` that give the same results. `openmp` is None if that makes no difference."""

    versions: tuple[str, ...]
    openmp: bool | None

    @property
    def arguments(self) -> dict[str, Any]:
        return {"version": self.versions[0]} | ({} if self.openmp is None else {"openmp": self.openmp})

    def __str__(self) -> str:
        kind = {None: "", True: " with OpenMP", False: " without OpenMP"}[self.openmp]
        same = f" (or {', '.join(self.versions[1:])})" * (len(self.versions) > 1)
        return f"randomForestSRC {self.versions[0]}{same}{kind}"


def earlier_builds(year: int | None = None, version: str | None = None) -> list[Build]:
    """Those of one `version`, or else those published by the end of `year` that differ from today's. Latest first."""

    def behaviour(name: str, openmp: bool) -> Any:
        return release_named(name).rules(openmp), *release_named(name).defaults.values()

    names = [version] if version else [each.version for each in RELEASES[::-1] if each.date.year <= (year or 9999)]
    alike: dict[Any, list[tuple[str, bool | None]]] = {}
    for name in names:
        for openmp in (None,) if behaviour(name, True) == behaviour(name, False) else (True, False):
            alike.setdefault((behaviour(name, openmp is not False), openmp), []).append((name, openmp))
    today = None if version else behaviour(CURRENT, True)
    return [Build(tuple(name for name, _ in each), openmp) for (own, openmp), each in alike.items() if own != today]
