"""The releases of randomForestSRC since 2019, and how their survival forests differ.

Rules: docs/internals/randomForestSRC-releases.md.
"""

import datetime
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

CURRENT = "3.6.0"

_DATES = {
    2019: "2.8.0 01-02, 2.9.0 04-22, 2.9.1 07-08, 2.9.2 11-18",
    2020: "2.9.3 01-21",
    2021: "2.10.0 01-31, 2.10.1 02-10, 2.11.0 03-31, 2.12.0 07-08, 2.12.1 09-05, 2.13.0 10-15, 2.14.0 11-11",
    2022: "3.0.0 01-03, 3.0.1 02-14, 3.0.2 03-01, 3.1.0 04-15, 3.1.1 07-06",
    2023: "3.2.0 01-12, 3.2.1 03-03, 3.2.2 05-23, 3.2.3 12-06",
    2024: "3.3.0 06-25, 3.3.1 07-25",
    2025: "3.3.2 01-14, 3.3.3 01-16, 3.4.0 05-26, 3.4.1 06-08, 3.4.2 09-30, 3.4.3 10-10, 3.4.4 11-05, 3.4.5 11-26",
    2026: "3.5.0 01-11, 3.5.1 02-12, 3.6.0 03-25, 3.6.1 04-10",
}

# Each default's earlier values, by the last release that had them, and then today's.
_DEFAULTS: dict[str, tuple[dict[str, Any], Any]] = {
    "ntree": ({"2.11.0": 1000}, 500),
    "samptype": ({"2.8.0": "swr"}, "swor"),
    "ntime": ({"2.11.0": 0, "2.12.1": 250}, 150),
    "kind_of_importance": ({"2.13.0": "permute"}, "anti"),
    "vimp_block_size": ({"2.8.0": 1}, 10),
}


class UnsupportedReleaseError(ValueError):
    """The release has a rule that is not followed, or has not been checked."""


class Rules(NamedTuple):
    """How a build departs from today's. Builds with the same rules give the same results for the same arguments."""

    tries_columns_in_order: bool = False
    draws_every_cut: bool = False
    shares_streams: bool = False
    takes_first_tree_first: bool = False
    ignores_later_seeds: bool = False
    vimp_draws_afresh: bool = False
    has_stream_per_predictor: bool = False
    branches_at_even_odds: bool = False
    flips_only_the_root: bool = False
    threshold_counts_one_level: bool = False
    scores_by_harrell: bool = False
    # These are refused.
    has_other_fractional_weights: bool = False
    has_other_random_splits: bool = False
    has_unchecked_imputation: bool = False

    @property
    def tree_step(self) -> int:
        return 1 if self.takes_first_tree_first else -1


@dataclass(frozen=True)
class Release:
    """One release of randomForestSRC on CRAN.

    Attributes
    ----------
    version : str
        Its number, such as "3.2.2".
    date : datetime.date
        The day on which it was published.
    """

    version: str
    date: datetime.date

    def _is_up_to(self, version: str) -> bool:
        return self.date <= release_named(version).date

    @property
    def defaults(self) -> dict[str, Any]:
        """Those that differ between releases."""
        return {
            name: next((value for last, value in earlier.items() if self._is_up_to(last)), today)
            for name, (earlier, today) in _DEFAULTS.items()
        }

    def rules(self, openmp: bool = True) -> Rules:
        """Say how one of its builds departs from today's release.

        Parameters
        ----------
        openmp : bool, default=True
            Whether the package was compiled with OpenMP.

        Returns
        -------
        Rules
            A named tuple of switches, which are all off for today's release.
        """
        up_to = self._is_up_to
        return Rules(
            tries_columns_in_order=up_to("3.4.1") and not up_to("2.11.0") and self.version != "2.12.1",
            draws_every_cut=up_to("3.0.0"),
            shares_streams=up_to("2.13.0") and not openmp,
            takes_first_tree_first=up_to("3.0.2"),
            ignores_later_seeds=up_to("3.2.2"),
            vimp_draws_afresh=up_to("2.11.0"),
            has_stream_per_predictor=up_to("2.14.0") and not up_to("2.11.0") and bool(openmp),
            branches_at_even_odds=up_to("3.0.2"),
            flips_only_the_root=up_to("2.13.0"),
            threshold_counts_one_level=up_to("3.4.5"),
            scores_by_harrell=up_to("3.4.5"),
            has_other_fractional_weights=up_to("3.2.0"),
            has_other_random_splits=up_to("2.11.0"),
            has_unchecked_imputation=up_to("3.4.0"),
        )


RELEASES = tuple(
    Release(version, datetime.date.fromisoformat(f"{year}-{day}"))
    for year, listed in _DATES.items()
    for version, day in map(str.split, listed.split(", "))
)
_BY_VERSION = {each.version: each for each in RELEASES}


def release_named(version: Any) -> Release:
    if not isinstance(version, str) or version not in _BY_VERSION:
        raise ValueError(
            f"version must be a release of randomForestSRC from {RELEASES[0].version} to {RELEASES[-1].version}, "
            f"written as text such as '3.2.2', not {version!r}. The forests of other releases are not supported."
        )
    return _BY_VERSION[version]


class NotGiven:
    """The default of an argument whose default differs between releases.

    It equals today's, so code that reads a parameter sees the usual value. Called with a release, it gives that one's.
    """

    name: str

    def named(self, name: str) -> Self:
        self.name = name
        return self

    def __call__(self, release: Release) -> Any:
        return release.defaults[self.name]


class _NumberNotGiven(NotGiven, int):
    pass


class _TextNotGiven(NotGiven, str):
    pass


def not_given(name: str) -> Any:
    today = _DEFAULTS[name][1]
    return (_TextNotGiven(today) if isinstance(today, str) else _NumberNotGiven(today)).named(name)


def settled(value: Any, release: Release) -> Any:
    return value(release) if isinstance(value, NotGiven) else value
