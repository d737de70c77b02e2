"""The arguments of `rpart.control` that shape a tree. See docs/internals/rpart.md, "Controls"."""

from typing import Any, NamedTuple, Self

from pyimpl.checks import real_number, whole_number

_DEEPEST = 30
_LARGEST_COUNT = 2**31


class Controls(NamedTuple):
    maxdepth: int
    cp: float
    minsplit: int
    minbucket: int
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int

    @classmethod
    def of(cls, model: Any) -> Self:
        """Check the attributes of `model` that have these names."""
        minsplit = model.minsplit
        if minsplit is None:
            given = model.minbucket
            minsplit = 20 if given is None else 3 * whole_number("minbucket", given, 0, _LARGEST_COUNT // 3)
        minsplit = whole_number("minsplit", minsplit, 0, _LARGEST_COUNT)
        minbucket = round(minsplit / 3) if model.minbucket is None else model.minbucket
        return cls(
            maxdepth=whole_number("maxdepth", model.maxdepth, 1, _DEEPEST),
            cp=real_number("cp", model.cp),
            minsplit=minsplit,
            minbucket=whole_number("minbucket", minbucket, 0, _LARGEST_COUNT),
            maxcompete=whole_number("maxcompete", model.maxcompete, 0, _LARGEST_COUNT),
            maxsurrogate=whole_number("maxsurrogate", model.maxsurrogate, 0, _LARGEST_COUNT),
            usesurrogate=whole_number("usesurrogate", model.usesurrogate, 0, 2),
            surrogatestyle=whole_number("surrogatestyle", model.surrogatestyle, 0, 1),
        )
