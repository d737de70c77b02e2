"""A script's calls to survival's concordance and randomForestSRC's get.cindex."""

from typing import Any

from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, EXACT
from parity.procedures.base import counted, named
from parity.procedures.calls import Call, Step, keywords, outcome_expression
from parity.procedures.concordance.procedure import PAIR_KINDS

_SCORE = counted("score")
_OUTPUTS = (
    Output("pairs", EXACT, (_SCORE, named(*PAIR_KINDS))),
    Output("c_index", COMPLEMENT, (_SCORE,)),
    Output("error", COMPLEMENT),
)


def _concordance(call: Call) -> Step:
    arguments, is_several = dict(call.arguments), call.inputs["risk"].ndim > 1
    sign = "" if arguments.pop("reverse") else "-"  # by default, R takes a high score to mean a long life

    def of(risk: str) -> str:
        return f"concordance({outcome_expression()}, {sign}{risk}, {keywords(arguments)})"

    def read(result: Any, model: Any) -> dict[str, Any]:
        found = result if is_several else [result]
        pairs = [(each.concordant, each.discordant, each.tied_risk) for each in found]
        return {"pairs": pairs, "c_index": [each.value for each in found]}

    expression = f"[{of('column')} for column in $risk.T]" if is_several else of("$risk")
    return Step(expression, read, _OUTPUTS, needs_stream=False)


def _get_cindex(call: Call) -> Step:
    expression = f'1 - concordance({outcome_expression()}, $risk, "randomForestSRC").value'
    return Step(expression, lambda result, model: {"error": result}, _OUTPUTS, needs_stream=False)


CALLS = {"survival::concordancefit": _concordance, "randomForestSRC::get.cindex": _get_cindex}
