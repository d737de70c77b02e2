"""How index.json holds a call. Users keep these files, so a key here stays as it is when `Call` changes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from parity.procedures.calls import Call

FORMAT = 1


def format_of(index: Mapping[str, Any]) -> Any:
    """The first ports were written without the number."""
    return index.get("format", 1)


def as_stored(call: Call) -> dict[str, Any]:
    """All but its inputs and outputs, which have files of their own."""
    return {
        "call": {
            "watched": call.watched,
            "written": call.written,
            "text": call.text,
            "file": call.file,
            "line": call.line,
            "drew": call.drew,
            "made": call.made,
            "arguments": dict(call.arguments),
            "versions": dict(call.versions),
            "model": call.model,
        },
        "state": call.state.tolist(),
        "end_state": call.end_state.tolist(),
    }


def from_stored(stored: Mapping[str, Any], inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Call:
    call = stored["call"]
    return Call(
        watched=call["watched"],
        written=call["written"],
        text=call["text"],
        file=call["file"],
        line=call["line"],
        drew=call["drew"],
        made=call["made"],
        arguments=call["arguments"],
        versions=call["versions"],
        model=call["model"],
        state=np.array(stored["state"]),
        end_state=np.array(stored["end_state"]),
        inputs=inputs,
        outputs=outputs,
    )
