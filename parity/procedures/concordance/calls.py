"""A script's calls to survival's concordance, get.cindex, Hmisc's rcorr.cens and ranger."""

from dataclasses import replace
from typing import Any

from parity.ground.output import Output
from parity.ground.tolerances import COMPLEMENT, DIFFERENCE, EXACT
from parity.procedures.base import counted, named
from parity.procedures.calls import Call, Step, keywords, outcome_expression
from parity.procedures.concordance.procedure import PAIR_KINDS

_SCORE = counted("score")
_ERROR = Output("error", COMPLEMENT)
_HMISC_OUTPUTS = (
    Output("relevant_pairs", EXACT),
    Output("c_index", COMPLEMENT),
    Output("Dxy", DIFFERENCE),
    Output("variance", DIFFERENCE),
)


def _concordance(call: Call) -> Step:
    arguments, is_several = dict(call.arguments), call.inputs["risk"].ndim > 1
    sign = "" if arguments.pop("reverse") else "-"  # by default, R takes a high score to mean a long life
    has_defect = arguments.pop("has_defect")
    more = [f"{name}=${name}" for name in ("strata", "weights") if name in call.inputs]
    listed = keywords(arguments, *more, *["r_defects=$r_defects"] * has_defect)

    def of(risk: str) -> str:
        return f"concordance({outcome_expression()}, {sign}{risk}, {listed})"

    def read(result: Any, model: Any) -> dict[str, Any]:
        found = result if is_several else [result]
        return {
            "pairs": [(each.concordant, each.discordant, each.tied_risk) for each in found],
            "c_index": [each.value for each in found],
            "standard_error": [each.standard_error for each in found],
        }

    outputs = (
        Output("pairs", EXACT, (_SCORE, named(*PAIR_KINDS)), has_defect=has_defect),
        Output("c_index", DIFFERENCE if "weights" in call.inputs else COMPLEMENT, (_SCORE,), has_defect=has_defect),
        Output("standard_error", DIFFERENCE, (_SCORE,), has_defect=has_defect),
    )
    expression = f"[{of('column')} for column in $risk.T]" if is_several else of("$risk")
    return Step(expression, read, outputs, needs_stream=False)


def _error(result: Any, model: Any) -> dict[str, Any]:
    return {"error": result}


def _get_cindex(call: Call) -> Step:
    expression = f'1 - concordance({outcome_expression()}, $risk, "randomForestSRC").value'
    return Step(expression, _error, [_ERROR], needs_stream=False)


def _ranger(call: Call) -> Step:
    expression = f'1 - concordance({outcome_expression()}, $risk, "ranger", r_defects=$r_defects).value'
    return Step(expression, _error, [replace(_ERROR, has_defect=True)], needs_stream=False)


def _rcorr_cens(call: Call) -> Step:
    def read(result: Any, model: Any) -> dict[str, Any]:
        figures = {"c_index": result.value, "Dxy": 2 * result.value - 1, "variance": result.standard_error**2}
        return {"relevant_pairs": 2 * result.comparable, **figures}

    listed = keywords({"convention": "Hmisc", **call.arguments})
    return Step(f"concordance({outcome_expression()}, $risk, {listed})", read, _HMISC_OUTPUTS, needs_stream=False)


CALLS = {
    "survival::concordancefit": _concordance,
    "randomForestSRC::get.cindex": _get_cindex,
    "Hmisc::rcorr.cens": _rcorr_cens,
    "ranger::ranger": _ranger,
}
