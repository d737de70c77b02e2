"""Which of a paper's figures hold. docs/auditing.md describes the claims file."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, cast

from parity.audit.claim import Audit, ClaimWithoutData
from parity.audit.claims_file import read_claims
from parity.audit.limits import FEWEST_SEEDS, MOST_SEEDS
from parity.errors import InputError
from parity.ground.timeout import checked_timeout
from parity.ground.verdict import Verdict

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Audit", "AuditResult", "audit"]


@dataclass(frozen=True)
class AuditResult:
    """The result of auditing a paper.

    Attributes
    ----------
    title : str
        The title in the claims file.
    about : tuple of str
        The paper's source, and an account of the data if there is any.
    verdicts : tuple of Verdict
        One verdict for each claim, with claims about the data first. Each status is an `Audit`, and the notes show the
        arithmetic.
    """

    title: str
    about: tuple[str, ...]
    verdicts: tuple[Verdict, ...]


def audit(
    claims: str | PathLike[str],
    data: "str | PathLike[str] | pd.DataFrame | None" = None,
    *,
    live: bool = False,
    seeds: int | None = None,
    script: str | PathLike[str] | None = None,
    timeout: float | None = None,
) -> AuditResult:
    """Check which of a paper's figures hold. This is the command `parity audit` as a function.

    Parameters
    ----------
    claims : path
        The claims file, in TOML.
    data : data frame or path, optional
        Data to use in place of the file that the claims name.
    live : bool, default=False
        Whether to rerun the analyses in R. Otherwise pyimpl reruns them.
    seeds : int, optional
        How many seeds to try for an analysis that states no seed. The default is the analysis's own `seeds`, or else
        100, or 10 in R.
    script : path, optional
        An R script to run, for the claims that name one of its lines. A claims file cannot have one run.
    timeout : float, optional
        The seconds after which the script is stopped. By default there is no limit.

    Returns
    -------
    AuditResult
        A verdict for each claim.

    Raises
    ------
    InputError
        If the claims file or the data cannot be used as given.
    """
    if seeds is not None and not FEWEST_SEEDS <= seeds <= MOST_SEEDS:
        raise InputError(f"The number of seeds must be from {FEWEST_SEEDS} to {MOST_SEEDS:,}.")
    file = read_claims(Path(claims), needs_plan=data is not None or script is not None)
    about = [f"Source: {file.source}"] if file.source else []
    if not file.plan:
        verdicts = (cast(ClaimWithoutData, claim).judge().as_verdict(label) for label, claim in file.claims.items())
        return AuditResult(file.title, tuple(about), tuple(verdicts))
    from parity.audit.auditor import Auditor  # which loads every model

    auditor = Auditor(file.claims, file.plan, Path(claims).parent, data, live, seeds)
    if script is not None:
        auditor.run_script(Path(script), checked_timeout(timeout))
    about += auditor.cohort.statement if auditor.cohort else ()
    return AuditResult(file.title, tuple(about), tuple(auditor.verdicts()))
