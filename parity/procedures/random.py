"""`sample`, then `runif`, then the generator's state.

Data: optionally `prob`. Arguments: `sample_kind`, and those of `sample`.
"""

from typing import Any

from parity.case import Case
from parity.procedures.base import Output, Procedure, counted
from parity.tolerances import EXACT
from pyimpl import RRandom


def _draws(case: Case, r_defects: bool) -> dict[str, Any]:
    arguments = dict(case.arguments)
    stream = RRandom(case.seed, arguments.pop("sample_kind"))
    return {
        "sample": stream.sample(**arguments, prob=case.data.get("prob")),
        "runif": stream.runif(5),
        "state": stream.random_seed,
    }


_OUTPUTS = tuple(Output(name, EXACT, (counted("position"),)) for name in ("sample", "runif", "state"))

PROCEDURES = (Procedure("random", "random.R", "random_draws", (), _draws, _OUTPUTS),)
