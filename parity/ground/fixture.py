"""R's recorded answers. docs/fixtures.md gives the format."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from parity.errors import NoAnswerError
from parity.ground.case import Case, Outputs
from parity.ground.files import write_atomically
from parity.ground.verdict import Evidence

FORMAT_VERSION = 1
_ABOUT = "about.json"


@dataclass(frozen=True)
class Answer:
    """R's outputs for the inputs that have this hash."""

    outputs: Outputs
    evidence: Evidence
    input_hash: str


def fixture_path(folder: Path, case: Case) -> Path:
    return folder / f"{case.name}.npz"


def write_fixture(path: Path, case: Case, answer: Answer, **more: Any) -> None:
    """`more` are further entries for about.json."""
    about = {
        "format": FORMAT_VERSION,
        "procedure": case.procedure,
        "arguments": dict(case.arguments),
        "seed": case.seed,
        **({} if case.state is None else {"state": case.state.tolist()}),
        "input_hash": answer.input_hash,
        "call": answer.evidence.call,
        "versions": answer.evidence.versions,
        "platform": answer.evidence.platform,
        **more,
    }
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, **answer.outputs)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(zipfile.ZipInfo(_ABOUT), json.dumps(about, indent=1))  # undated, so the bytes repeat
    write_atomically(path, content.getvalue())


def read_fixture(path: Path) -> Answer:
    return read_whole(path)[0]


def read_whole(path: Path) -> tuple[Answer, dict[str, Any]]:
    """R's answer, and all of about.json."""
    try:
        with zipfile.ZipFile(path) as archive:
            about = json.loads(archive.read(_ABOUT))
            if about["format"] > FORMAT_VERSION:
                raise NoAnswerError(f"{path} has format {about['format']}. Upgrade r-parity to read it.")
            names = [name for name in archive.namelist() if name != _ABOUT]
            outputs = {Path(name).stem: np.load(io.BytesIO(archive.read(name)), allow_pickle=False) for name in names}
        evidence = Evidence("recorded", about["call"], about["versions"], about["platform"])
        return Answer(outputs, evidence, about["input_hash"]), about
    except FileNotFoundError:
        raise NoAnswerError(f"There is no fixture at {path}.") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise NoAnswerError(f"The fixture at {path} cannot be read: {error}.") from None
