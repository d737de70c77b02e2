"""Every tolerance, with its reason. Each applies to every element by itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tolerance:
    """A value agrees with R's when the gap is at most `relative` * |R's| + `absolute`."""

    name: str
    relative: float = 0.0
    absolute: float = 0.0

    @property
    def is_exact(self) -> bool:
        return not (self.relative or self.absolute)

    def __str__(self) -> str:
        return f"{self.name} ({self.relative:g} relative)" if self.relative else self.name


# Structure: rows drawn, splits, counts, times.
EXACT = Tolerance("exact")
# Sums that R may add in another order.
ROUNDING = Tolerance("rounding", 1e-12)
# R subtracts these from 1, so near 0 they are known only to the last place of 1.
COMPLEMENT = Tolerance("rounding of 1 - x", 1e-12, 2.0**-52)
# Summed from differences of the rows' shares, which may cancel to nothing. So are the limits and p-values made from it.
STANDARD_ERROR = Tolerance("rounding of a standard error", 1e-10, 1e-12)
# The same before its root is taken, which would magnify the rounding of a variance of 0.
VARIANCE = Tolerance("rounding of a variance", 1e-10, 1e-15)
# A pseudo-value is the difference of two estimates that are each multiplied by the number of rows.
PSEUDO_VALUES = Tolerance("rounding of pseudo-values", 1e-9, 1e-9)
# pec adds rows x rows terms one at a time, losing up to 2^-53 on each: 1e-9 at 3,000 rows.
DOUBLE_SUM = Tolerance("rounding of a double sum", 1e-9)
# One error rate less another, so known only as well as they are, however small it is.
DIFFERENCE = Tolerance("rounding of a difference", 1e-12, 1e-12)
# A p-value from the ratio of two such differences, either of which may be as small as 1e-4.
SMALL_RATIO = Tolerance("rounding of a ratio of differences", 0, 1e-8)
# Weights from a Cox model, which is fitted only to a stopping rule.
COX_FIT = Tolerance("Cox fit", 1e-6)
# A Cox model that takes R's very steps. A coefficient or a residual near 0 is a difference of larger sums.
NEWTON_STEPS = Tolerance("rounding of Newton's steps", 1e-9, 1e-11)
# The same where a coefficient is infinite or columns are nearly collinear, which magnifies rounding up to 1e11 times.
ILL_CONDITIONED = Tolerance("rounding of an ill-conditioned fit", 1e-4, 1e-6)
