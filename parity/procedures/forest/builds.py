"""Has pyimpl follow the build of randomForestSRC that the R in use has."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from parity.errors import NoAnswerError, OtherBuildError
from parity.ground.case import Case
from pyimpl.forest.releases import CURRENT, RELEASES, Rules, release_named

PACKAGE = "randomForestSRC"


def is_known(version: Any) -> bool:
    return any(each.version == version for each in RELEASES)


def stating(version: str, openmp: bool) -> dict[str, Any]:
    """The arguments that name a build. OpenMP is mentioned only where it matters."""
    release = release_named(version)
    return {"version": version} | ({} if release.rules(True) == release.rules(False) else {"openmp": bool(openmp)})


def follow(has_releases: bool, case: Case, build: Mapping[str, Any]) -> Case:
    """A release that is later than any we know is held to today's rules."""
    version, openmp = str(build["version"][0]), bool(build["openmp"][0])
    own = stating(version, openmp) if is_known(version) else {"version": version}
    if "version" in case.arguments:
        if any(case.arguments.get(name, True) != value for name, value in own.items()):
            kind = (" with OpenMP" if openmp else " without OpenMP") if "openmp" in own else ""
            raise OtherBuildError(
                f"This R has {PACKAGE} {version}{kind}, which is not the build that version and openmp name. "
                "Name an R that has it with --r, or leave them out."
            )
        return case
    if _number(version) > _number(RELEASES[-1].version) or (
        is_known(version) and release_named(version).rules() == Rules()
    ):
        return case
    if not (has_releases and is_known(version)):
        raise NoAnswerError(
            f"This R has {PACKAGE} {version}. pyimpl follows the survival forests of the releases from "
            f"{RELEASES[0].version} on, and other forests only as in {CURRENT}. Choose another R with --r."
        )
    return replace(case, arguments={**case.arguments, **own})


def _number(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.replace("-", ".").split("."))
