"""The time-dependent AUC, riskRegression's tables of scores, and calibration."""

from parity.procedures.usage import SURVIVAL_ROLES, Usage

RISKS = {
    "risk": ("COLUMN,...", "the predicted risk: one column, or one for each time; * is a wildcard"),
    "times": ("TIME,...", "the times to score (default: the number in each column's name)"),
}
_ONE_RISK = {"risk": ("COLUMN", "the predicted probability of the event"), "times": ("TIME", "the time that it is for")}

USAGE = {
    "auc": Usage("the AUC of riskRegression::Score", SURVIVAL_ROLES, "cause=2", RISKS),
    "score": Usage("riskRegression::Score", SURVIVAL_ROLES, "conservative=TRUE", RISKS),
    "calibration": Usage("plotCalibration or calPlot", SURVIVAL_ROLES, "q=5", _ONE_RISK),
}
