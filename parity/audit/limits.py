"""How large a claims file may be. docs/auditing.md lists these limits, which are far above any paper's needs."""

import itertools
import re
from typing import Any

MOST_BYTES = 5_000_000
MOST_CLAIMS = 10_000
MOST_VALUES = 50_000
MOST_ANALYSES = 100
MOST_RESULT_FIGURES = 1000  # in one analysis, since they are judged together
LARGEST_FIGURE = 10**30
LARGEST_SETTING = 10**7
FEWEST_SEEDS, MOST_SEEDS = 10, 10_000
MOST_REPEATS = 100_000  # of the settings that say how often something is done

_MOST_LINES = 200_000
_MOST_MARKS = 100_000
_LONGEST_TEXT = 10_000
_LONGEST_WORD = 100
_DEEPEST = 16

# A comment or a text. One that is never closed still matches, so that the search never starts over.
_COMMENT_OR_TEXT = re.compile(
    r"#[^\n]*+"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?",
    re.DOTALL,
)


def excess_in(toml: str) -> str | None:
    """What is past a limit. This comes before parsing, which takes the square of a key's length in memory."""
    if toml.count("\n") > _MOST_LINES:
        return f"over {_MOST_LINES:,} lines"
    too_many = f"over {_MOST_MARKS:,} keys and values, or texts and comments"
    pieces = list(itertools.islice(_COMMENT_OR_TEXT.finditer(toml), _MOST_MARKS + 1))
    if len(pieces) > _MOST_MARKS:
        return too_many
    if any(len(piece[0]) > _LONGEST_TEXT and piece[0][0] != "#" for piece in pieces):
        return f"a text of over {_LONGEST_TEXT:,} characters"
    bare = _COMMENT_OR_TEXT.sub(" ", toml)
    if sum(map(bare.count, "=,.[{")) > _MOST_MARKS:
        return too_many
    if re.search(rf"(?<![\w-])[\w-]{{{_LONGEST_WORD + 1}}}", bare):
        return f"a key or number of over {_LONGEST_WORD} characters"
    if re.search(rf"\.(?:[^.=,\n]*+\.){{{_DEEPEST - 1}}}", bare):
        return f"a key of over {_DEEPEST} dotted parts"
    depths = itertools.accumulate(1 if found[0] in "[{" else -1 for found in re.finditer(r"[][{}]", bare))
    if any(depth > _DEEPEST for depth in itertools.takewhile(lambda depth: depth >= 0, depths)):
        return f"lists or tables nested over {_DEEPEST} deep"
    return None


def count_values(value: Any) -> int:
    items = value.values() if isinstance(value, dict) else value
    return max(1, sum(map(count_values, items))) if isinstance(value, dict | list) else 1
