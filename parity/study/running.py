"""Runs a protocol to the end, and gathers what it gives."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from parity.errors import InputError, NoAnswerError
from parity.ground.case import Outputs
from parity.ground.verdict import Evidence, Verdict
from parity.judging.shared_r import start_r
from parity.study import workers
from parity.study.agreement import judge_replicates
from parity.study.folder import Folder
from parity.study.protocol import FAILURE, MOST_REPLICATES, Protocol, Replicates, Report, run_replicate
from parity.views import terminal
from parity.views.page import Code, Section, render
from pyimpl.checks import one_of, whole_number

_ENGINES = {"python": ("python",), "r": ("r",), "both": ("python", "r")}
_REPLICATE_TABLES = ("replicates", "replicates_r")
_MOST_VERDICTS_SHOWN = 10
_SECONDS_BETWEEN_LOG_LINES = 30


@dataclass(frozen=True)
class Study:
    """The results of a study.

    Attributes
    ----------
    tables : dict of str to DataFrame
        The tables by name. Each is also an attribute, as in `study.replicates`.
    statement : tuple of str
        An account of the rows and columns that were used.
    notes : tuple of str
        Remarks on the results.
    verdicts : tuple of Verdict
        Python against R for each replicate. It is empty unless `engine="both"`.
    n_failed : int
        The number of replicates to which no model could be fitted. They are left out of the summaries.
    """

    tables: dict[str, pd.DataFrame] = field(repr=False)
    statement: tuple[str, ...]  # of the rows and columns used
    notes: tuple[str, ...]
    verdicts: tuple[Verdict, ...] = field(repr=False)
    n_failed: int

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(f"A study has no {name!r}. See its tables.")
        return self.tables[name]


@dataclass(frozen=True)
class Running:
    """How a study is run. None of it changes the results."""

    engine: str = "python"
    out: str | PathLike[str] | None = None
    jobs: int = -1
    scheduler: str | None = None
    progress: bool = True
    command: str = "Call the same Python function with these settings."

    def __post_init__(self) -> None:
        one_of("engine", self.engine, _ENGINES)
        if self.jobs != -1:
            whole_number("jobs", self.jobs, 1)

    def run(self, protocol: Protocol, report_type: type[Report[Any]], statement: tuple[str, ...]) -> Study:
        if protocol.n_replicates > MOST_REPLICATES:
            raise InputError(f"A study takes up to {MOST_REPLICATES:,} replicates. Ask for fewer --repeats.")
        evidence = None
        if self.engine != "python":
            protocol.check_for_r()
            evidence = start_r(f"the {protocol.name} study", protocol.r_packages)
        if self.out is None:
            return self._run_in(None, protocol, report_type, statement, evidence)
        names = (*report_type.table_names, *_REPLICATE_TABLES)
        with Folder(Path(self.out), protocol, self.engine, names).locked() as folder:
            return self._run_in(folder, protocol, report_type, statement, evidence)

    def _run_in(
        self,
        folder: Folder | None,
        protocol: Protocol,
        report_type: type[Report[Any]],
        statement: tuple[str, ...],
        evidence: Evidence | None,
    ) -> Study:
        if self.progress:
            print(*statement, sep="\n", flush=True)
        results = [self._replicates(protocol, engine, folder) for engine in _ENGINES[self.engine]]
        reports = [report_type(protocol, _succeeded(replicates)) for replicates in results]
        tables = {name: getattr(reports[0], name) for name in report_type.table_names}
        tables |= dict(zip(_REPLICATE_TABLES, map(_rows, reports, results), strict=False))
        verdicts = judge_replicates(protocol, results[0], results[1], evidence) if evidence and results[1:] else []
        failures = [str(outputs[FAILURE]) for outputs in results[0].values() if FAILURE in outputs]
        notes = reports[0].notes()
        if failures:
            notes.append(f"{len(failures):,} replicates failed and are left out. The first: {failures[0]}")
        if folder:
            settings = "\n".join(f"{name}: {value}" for name, value in protocol.settings.items())
            sections = [
                Section("The study", [*statement, *notes]),
                *([Section("Python against R", [Code(describe_agreement(verdicts))])] if verdicts else []),
                *reports[0].sections(),
                Section("Settings", [Code(f"engine: {self.engine}\n{settings}")]),
            ]
            folder.write(
                tables, render(report_type.title, sections, self.command, evidence.versions if evidence else {})
            )
        return Study(tables, statement, tuple(notes), tuple(verdicts), len(failures))

    def _replicates(self, protocol: Protocol, engine: str, folder: Folder | None) -> Replicates:
        done = folder.load(engine, protocol.n_replicates) if folder else {}

        def keep(index: int, outputs: Outputs) -> None:
            if folder:
                folder.save(engine, index, outputs)
            done[index] = outputs
            bar.update()

        pace = 0.2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LOG_LINES
        display: Any = {"desc": engine, "unit": "replicate", "mininterval": pace, "disable": not self.progress}
        with tqdm(total=protocol.n_replicates, initial=len(done), **display) as bar:
            if 0 not in done:  # here, so that bad settings are refused at once and kernels are compiled only once
                _, first = run_replicate(protocol, engine, 0)
                if FAILURE in first:
                    raise (NoAnswerError if engine == "r" else InputError)(
                        f"The first replicate failed. {first[FAILURE]}"
                    )
                keep(0, first)
            if waiting := [index for index in range(protocol.n_replicates) if index not in done]:
                if self.scheduler:
                    finished = workers.on_cluster(protocol, engine, waiting, self.scheduler)
                else:
                    finished = workers.on_cores(protocol, engine, waiting, self.jobs)
                for index, outputs in finished:
                    keep(index, outputs)
        return dict(sorted(done.items()))


def _succeeded(replicates: Replicates) -> Replicates:
    return {index: outputs for index, outputs in replicates.items() if FAILURE not in outputs}


def _rows(report: Report[Any], replicates: Replicates) -> pd.DataFrame:
    table = report.rows().reindex(list(replicates))
    table.insert(0, "replicate", table.index + 1)
    return table.assign(failure=[str(outputs.get(FAILURE, "")) for outputs in replicates.values()])


def describe_agreement(verdicts: Sequence[Verdict]) -> str:
    notable = [verdict for verdict in verdicts if not verdict.status.agrees or verdict.corrections]
    return "\n".join([*map(terminal.describe, notable[:_MOST_VERDICTS_SHOWN]), terminal.summary(verdicts, "replicate")])
