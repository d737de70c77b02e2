"""Claims about a script's own calls. The expected figures are those that the script itself writes out."""

import pytest

from parity.audit import Audit, audit
from parity.errors import InputError

pytestmark = pytest.mark.live

SCRIPT = """library(tree); suppressMessages(library(randomForestSRC))
data(veteran); d <- subset(transform(veteran, fit = karno / age), time > 5)
unseeded <- rfsrc(Surv(time, status) ~ ., d, ntree = 5)
set.seed(4)
forest <- rfsrc(Surv(time, status) ~ ., d, ntree = 20, importance = TRUE)
for (size in c(10, 40)) grown <- tree(factor(status) ~ ., d, minsize = size)
other <- rfsrc(Multivar(karno, age) ~ ., d, ntree = 2)
s <- summary(grown); best <- names(which.max(forest$importance))
cat(sprintf("%.6f", c(forest$err.rate[20], s$dev, forest$importance)), s$size, s$misclass[1], best, file = "figures")
stop("on purpose")
late <- tree(factor(status) ~ ., d)
"""


def claims(*each):
    return "".join(f'[[claim]]\nkind = "result"\n{keys}\n'.replace("; ", "\n") for keys in each)


def test_each_claim_is_set_against_the_call_at_its_line(audited, tmp_path):
    (script := tmp_path / "analysis.R").write_text(SCRIPT)
    with pytest.raises(InputError, match=r"analysis\.R:6 is reached 2 times"):
        audited(claims("line = 6; leaves = 3"), script=script)
    error, deviance, *importance, leaves, wrong, best = (tmp_path / "figures").read_text().split()
    expected = {
        f'line = 5; error = "{error}"; top = ["{best}"]': Audit.REPRODUCED,
        f'line = 5; output = "importance"; values = {importance}': Audit.REPRODUCED,
        f'line = 6; call = 2; leaves = {leaves}; misclassified = {wrong}; deviance = "{deviance}"': Audit.REPRODUCED,
        f'line = 6; call = 1; deviance = "{deviance}"': Audit.NOT_REPRODUCED,
        f'line = 5; c_index = "{error}"': Audit.NOT_REPRODUCED,
        'line = 3; error = "0.999"': Audit.CANNOT_BE_CHECKED,
        'line = 7; error = "0.3"': Audit.CANNOT_BE_CHECKED,
        "line = 11; leaves = 3": Audit.CANNOT_BE_CHECKED,
    }
    verdicts = audited(claims(*expected), script=script)
    assert [verdict.status for verdict in verdicts] == list(expected.values())
    assert "R's defect gives" in " ".join(verdicts[0].notes)
    assert "on purpose" in verdicts[-1].notes[0]


def test_a_claims_file_has_no_script_run(audited, tmp_path):
    (tmp_path / "analysis.R").write_text('file.create("ran")')
    (verdict,) = audited(claims('line = 1; file = "analysis.R"; leaves = 3'))
    assert (verdict.status, (tmp_path / "ran").exists()) == (Audit.CANNOT_BE_CHECKED, False)
    (tmp_path / "claims.toml").write_text(claims("leaves = 3"))
    with pytest.raises(InputError, match="No claim names a line"):
        audit(tmp_path / "claims.toml", script=tmp_path / "analysis.R")
