"""parity explain"""

from argparse import Namespace
from dataclasses import replace

from parity.errors import InputError
from parity.explain import explain_brier, explain_concordance
from parity.explain.inputs import read_curves, read_risks
from parity.explain.page import sections
from parity.views.publish import publish


def run(options: Namespace) -> int:
    question = {"value": options.value, "between": options.between}
    try:
        if options.metric == "concordance":
            inputs, statement = read_risks(options)
            explanation = explain_concordance(**inputs, **question)
        else:
            inputs, statement = read_curves(options)
            explanation = explain_brier(**inputs, **question)
    except ValueError as error:
        raise InputError(str(error)) from error
    print(*statement, "", explanation, sep="\n", flush=True)
    verdict = replace(explanation, notes=(*explanation.notes, *statement))
    return publish([verdict], options, f"The {explanation.case} under every convention", sections(explanation))
