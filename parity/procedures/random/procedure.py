"""`sample`, then `runif`, then the generator's state.

Data: optionally `prob`. Arguments: `sample_kind`, and those of `sample`.
"""

from typing import Any

from parity.ground.case import Case
from parity.ground.output import Output
from parity.ground.tolerances import EXACT
from parity.procedures.base import Procedure, counted
from parity.procedures.model import stream_of


def _draws(case: Case, r_defects: bool) -> dict[str, Any]:
    arguments = dict(case.arguments)
    del arguments["sample_kind"]
    stream = stream_of(case)
    return {
        "sample": stream.sample(**arguments, prob=case.data.get("prob")),
        "runif": stream.runif(5),
        "state": stream.random_seed,
    }


_OUTPUTS = tuple(Output(name, EXACT, (counted("position"),)) for name in ("sample", "runif", "state"))

PROCEDURES = (Procedure("random", ("random/random.R",), "random_draws", (), _draws, _OUTPUTS),)
