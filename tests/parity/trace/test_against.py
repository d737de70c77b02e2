"""A right port passes, and each planted mistake is named with both lines. R's script is traced once."""

import json
import multiprocessing

import pytest
import sksurv.metrics  # noqa: F401  # loaded once, and not by each forked port

from parity.cli import main
from parity.ground.verdict import Status, exit_status
from parity.judging.environments import chosen_environment
from parity.trace.against import watching
from parity.trace.against.judging import RCalls, judge_port
from parity.trace.script import running
from parity.trace.tracing import judge_run
from parity.views.terminal import describe

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")]

SCRIPT = """\
suppressMessages({library(randomForestSRC); library(tree); library(ada); library(survival)})
data(veteran, package = "randomForestSRC"); write.csv(veteran, "veteran.csv", row.names = FALSE)
write.csv(iris, "iris.csv", row.names = FALSE)
veteran$celltype <- factor(veteran$celltype, 1:4, c("squamous", "small", "adeno", "large"))
veteran$age[3] <- NA
set.seed(1)
train <- sample(137, 100)
noise <- runif(532)
fit <- rfsrc(Surv(time, status) ~ ., veteran[c(3, train), ], ntree = 5, nodesize = 8)
p <- predict(fit, na.omit(veteran[-train, ]))
v <- vimp(fit, importance = "permute")
t <- tree(Species ~ ., iris, mindev = 0.005)
cv <- cv.tree(t, FUN = prune.misclass, K = 5)
small <- prune.misclass(t, best = 3)
q <- predict(small, iris)
for (i in 1:3) b <- ada(Species ~ ., droplevels(iris[51:150, ]), iter = i + 1)
C <- concordance(Surv(time, status) ~ karno, veteran)
k <- survfit(Surv(time, status) ~ trt, veteran)
one <- predict(fit, veteran[11:20, ]); another <- predict(fit, veteran[21:30, ])
e <- get.cindex(veteran$time[11:20], veteran$status[11:20], one$predicted)
"""
PORT = """\
import numpy as np, pandas as pd, os, sys, pyimpl.metrics as metrics
from pyimpl import *
d, iris = pd.read_csv("veteran.csv"), pd.read_csv("iris.csv")
d["celltype"] = pd.Categorical.from_codes(d.celltype - 1, ["squamous", "small", "adeno", "large"])
d.loc[2, "age"] = np.nan
stream = RRandom(1)
train = stream.sample(137, 100) - 1
noise = stream.runif(532)
rows, new = d.iloc[[2, *train]], d.drop(index=train).dropna()
X, y = rows.drop(columns=["time", "status"]), survival_outcome(rows.time, rows.status)
fit = RandomSurvivalForest(ntree=5, nodesize=8, random_state=stream).fit(X, y)
p = fit.predict(new)
v = fit.vimp(importance="permute")
flowers, species = iris.iloc[:, :4], iris.Species
t = ClassificationTree(mindev=0.005, folds=5, random_state=stream).fit(flowers, species)
cv = t.cross_validate("misclass")
small = t.pruned(best=3, method="misclass")
q = small.predict_proba(flowers)
for i in range(3):
    b = AdaBoost(iter=i + 2, random_state=stream).fit(flowers[50:], species[50:])
outcome = survival_outcome(d.time, d.status)
C = metrics.concordance(outcome, -d.karno)
k = [metrics.kaplan_meier(outcome[d.trt == each]) for each in (2, 1)]
one, another = fit.predict(d[10:20]), fit.predict(d[20:30])
e = 1 - metrics.concordance(outcome[10:20], one, "randomForestSRC").value
"""
IMPORT, FIT = "from pyimpl import *", ".fit(X, y)"


def subclass(body):
    return IMPORT, f"{IMPORT}; Old = RandomSurvivalForest; RandomSurvivalForest = type('Mine', (Old,), {body})"


# The change, the lines in R and in the port, and what the first verdict that fails must say.
MISTAKES = {
    "row dropped": (("[2, *train]", "train[1:]"), 9, 11, "rows and the port has"),
    "rows sorted": (("[2, *train]", "sorted(train)"), 9, 11, "same but in another order"),
    "other rows": (("[2, *train]", "[2, *range(3, 103)]"), 9, 11, "other rows"),
    "column left out": ((FIT, ".fit(X.drop(columns='prior'), y)"), 9, 11, "lacks the columns prior"),
    "outcome among predictors": (('["time", "status"]', '["status"]'), 9, 11, "has the columns time"),
    "columns sorted": ((FIT, ".fit(X.sort_index(axis=1), y)"), 9, 11, "column 1 is trt in R and age in the port"),
    "unnamed columns swapped": (("iris.iloc[:, :4]", "iris.iloc[:, [1, 0, 2, 3]].values"), 12, 15, "another order"),
    "other unit": ((FIT, ".fit(X.assign(karno=X.karno / 10), y)"), 9, 11, "column karno has"),
    "single precision": (("iris.iloc[:, :4]", "iris.iloc[:, :4].astype('f4')"), 12, 15, "5.1 in R and 5.09"),
    "missing value filled": ((FIT, ".fit(X.fillna({'age': 60}), y)"), 9, 11, "rows and the port has 101"),
    "event reversed": (("rows.status)", "1 - rows.status)"), 9, 11, "event is coded the other way round"),
    "time in years": (("(rows.time,", "(rows.time / 365,"), 9, 11, "outcome, column time has"),
    "factor as number": ((FIT, ".fit(X.assign(celltype=X.celltype.cat.codes), y)"), 9, 11, "factor in R and a number"),
    "number as factor": ((FIT, ".fit(X.astype({'trt': 'category'}), y)"), 9, 11, "number in R and a factor"),
    "levels sorted": ((FIT, ".fit(X.astype({'celltype': str}).astype({'celltype': 'category'}), y)"), 9, 11, "levels"),
    "factor ordered": (('"large"])', '"large"], ordered=True)'), 9, 11, "ordered factor only in the port"),
    "level unused": (('"large"])', '"large", "other"])'), 9, 11, "4 levels in R and 5"),
    "classes reordered": (
        ("iris.Species", "pd.Categorical(iris.Species, ['virginica', 'setosa', 'versicolor'])"),
        *(12, 15, "outcome, the levels are in another order"),
    ),
    "argument": (("nodesize=8", "nodesize=9"), 9, 11, "nodesize is 8 for R and 9 in the port"),
    "argument left out": (("nodesize=8, ", "mtry=3, "), 9, 11, "nodesize is 8 for R and 15 in the port"),
    "draw left out": (("stream.runif(532)", "0"), 9, 11, "R drew 532 more numbers before this call, at line 8."),
    "draw added": (("runif(532)", "runif(535)"), 9, 11, "port drew 3 more numbers"),
    "other seed": (("8, random_state=stream", "8, random_state=2"), 9, 11, "another seed"),
    "no seed": (("8, random_state=stream", "8"), 9, 11, "no random_state"),
    "predicts training rows": (("predict(new)", "predict(X)"), 10, 12, "rows and the port has 101"),
    "copy on other rows": (("fit.predict(new)", "__import__('copy').copy(fit).predict(X)"), 10, 12, "port has 101"),
    "predicts twice": (("predict(new)", "predict(new), fit.predict(X)"), 11, 13, "port drew 1 more number "),
    "other importance": (('"permute"', '"random"'), 11, 13, "'permute' for R and 'random'"),
    "folds": (("folds=5", "folds=10"), 13, 16, "folds is 5 for R and 10"),
    "pruned size": (("best=3", "best=4"), 14, 17, "best is 3 for R and 4"),
    "unpruned model": (("small.predict_proba", "t.predict_proba"), 15, 18, "uses another model"),
    "one round of a loop": (("iter=i + 2", "iter=min(i + 2, 3)"), 16, 20, "iter is 4 for R and 3"),
    "missing value imputed": (("nodesize=8", "nodesize=8, na_action='impute'"), 9, 11, "rows and the port has 101"),
    "risk reversed": (("-d.karno", "d.karno"), 17, 22, "In risk, it has -60.0 in R and 60 in the port"),
    "scores other predictions": (("20], one", "20], another"), 20, 25, "In risk, it has"),
    "other convention": (("-d.karno", "-d.karno, 'uno'"), 17, 22, "and 'uno' in the port"),
    "subclass's fit": (subclass("{'fit': lambda s, X, y: Old.fit(s, X[:-9], y[:-9])}"), 9, 11, "Mine changes it"),
    "subclass's predict": (subclass("{'predict': lambda s, X: -Old.predict(s, X)}"), 10, 12, "Mine changes it"),
}
UNSETTLED = {
    "call left out": (("q = small.predict_proba(flowers)", ""), "a.R", 15, "no call for this one"),
    "loop cut short": (("range(3)", "range(2)"), "a.R", 16, "no call for this one"),
    "classes for probabilities": (("predict_proba", "predict"), "a.R", 15, "the port calls predict"),
    "no call": ((PORT, "pass"), "port.py", 1, "made no call"),
    "error": ((PORT, PORT + "1 / 0"), "port.py", 26, "ZeroDivisionError"),
    "syntax": ((PORT, PORT + "("), "port.py", 26, "SyntaxError"),
    "exit": ((PORT, PORT + "sys.exit()\npass"), "port.py", 26, "exited here"),
    "hard exit": ((PORT, PORT + "os._exit(0)"), "port.py", 25, "quit with status 0"),
    "crash": ((PORT, PORT + "os.abort()"), "port.py", 26, "crashed"),
}


def judge_of(script, right_port, tmp_path_factory):
    home = tmp_path_factory.mktemp("against")
    (home / "a.R").write_text(script)
    r_calls = RCalls(tmp_path_factory.mktemp("r"))
    with running(home / "a.R", chosen_environment(None), None) as run:
        assert exit_status(judge_run(run, [r_calls])) == 0

    def judge(*changes, timeout=None, judge_timeout=None):
        text, port, folder = right_port, home / "port.py", tmp_path_factory.mktemp("port")
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        port.write_text(text)
        process = multiprocessing.get_context("fork").Process(target=watching.run, args=(port, folder, timeout))
        process.start()
        process.join()
        return judge_port(r_calls, port, folder, process.exitcode, judge_timeout)

    return judge


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    return judge_of(SCRIPT, PORT, tmp_path_factory)


def report(verdicts):
    return "\n".join(map(describe, verdicts))


def test_a_right_port_passes_and_a_loop_is_one_line(judged):
    verdicts = judged((PORT, PORT + "b.predict(flowers)\nsys.exit(0)"))
    assert exit_status(verdicts) == 0, report(verdicts)
    lines = [(9, 11), (10, 12), (11, 13), (12, 15), (13, 16), (14, 17), (15, 18), (16, 20), (17, 22), (18, 23)]
    lines += [(19, 24), (19, 24), (20, 25)]
    assert [(each.line, each.port_line) for each in verdicts] == lines
    assert verdicts[7].calls == 3
    assert "AdaBoost.predict at port.py:26" in verdicts[-1].not_judged[-1]


def test_other_names_and_a_default_spelt_out_are_no_mistake(judged):
    verdicts = judged(
        ("iris.iloc[:, :4], iris.Species", "iris.values[:, :4].astype(float), np.repeat([0, 1, 2], 50)"),
        ("nodesize=8", "nodesize=8, mtry=3, n_jobs=1"),
        ("fit.predict(new)", "fit.predict_survival_function(new)"),
    )
    assert exit_status(verdicts) == 0, report(verdicts)


@pytest.mark.parametrize(("change", "line", "port_line", "words"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_is_named(judged, change, line, port_line, words):
    # What follows the mistake is left out, to save time.
    later = "".join(PORT.splitlines(keepends=True)[port_line:])
    first = next(each for each in judged((later, ""), change) if not each.status.agrees)
    assert (first.status, first.line, first.port_line) == (Status.DIFFERS, line, port_line), describe(first)
    assert words in first.reason


@pytest.mark.parametrize(("change", "file", "line", "words"), UNSETTLED.values(), ids=UNSETTLED)
def test_what_was_not_seen_is_no_pass(judged, change, file, line, words):
    verdicts = judged(change)
    assert exit_status(verdicts) == 3, report(verdicts)
    assert [(each.file, each.line) for each in verdicts if words in each.reason] == [(file, line)], report(verdicts)


@pytest.mark.parametrize(("tolerance", "status"), [(0, 0), (10, 1)])
def test_another_librarys_metric_is_compared_exactly(judged, tolerance, status):
    own = "from sksurv.metrics import concordance_index_censored as c; "
    own += f"c(d.status == 1, d.time, -d.karno, {tolerance})"
    verdicts = judged(("C = metrics.concordance(outcome, -d.karno)", own))
    assert exit_status(verdicts) == status, report(verdicts)
    assert verdicts[8].port_line == 22


def test_a_figure_that_the_port_puts_right_agrees_and_both_are_shown(judged):
    fit = judged()[0]
    assert fit.status.agrees
    assert [each.output for each in fit.corrections] == ["oob_error"]


def test_a_port_that_hangs_is_stopped_at_its_line(judged):
    last = judged((PORT, "import time\ntime.sleep(600)"), timeout=0.5)[-1]
    assert (last.status, last.port_line) == (Status.NOT_RUN, 2)
    assert "--timeout" in last.reason


def test_the_statistical_judge_is_held_to_the_timeout(judged):
    own = "from sksurv.ensemble import RandomSurvivalForest as Other; kept = X.age.notna()\n"
    own += "Other(5).fit(pd.get_dummies(X[kept]), y[kept])"
    first = judged(("".join(PORT.splitlines(keepends=True)[10:]), own), judge_timeout=0.001)[0]
    assert (first.status, first.port_line) == (Status.NOT_RUN, 12), describe(first)
    assert "judge was stopped after 0.001 s. --timeout" in first.reason


LOOP = "".join(PORT.splitlines(keepends=True)[18:20])
TREE = "ClassificationTree(mindev=0.005, folds=5, random_state=stream).fit(flowers, species)"
PARALLEL = IMPORT, f"{IMPORT}; from joblib import Parallel, delayed; import multiprocessing, concurrent.futures as cf"


def test_calls_in_joblibs_workers_are_seen_and_each_still_gets_a_copy_of_the_stream(judged):
    verdicts = judged(
        PARALLEL,
        (f"t = {TREE}", f"[t] = Parallel(2)([delayed(lambda: {TREE})()]); t.random_state = stream"),
        ("q = small.predict_proba(flowers)", "Parallel(2)([delayed(t.predict_proba)(flowers)])"),
        (LOOP, "def fit_one(i): AdaBoost(iter=i + 2, random_state=stream).fit(flowers[50:], species[50:])\n\n"),
        ("\noutcome =", "Parallel(2)(delayed(fit_one)(i) for i in range(3))\noutcome ="),
        ("\ne = 1", "\nfrom sklearn.model_selection import cross_val_score as score\ne = 1"),
        (".value\n", ".value\nscore(ClassificationTree(), flowers, species, cv=3, n_jobs=2)"),
        # The fork that runs the port would wait for idle workers.
        ("n_jobs=2)", "n_jobs=2)\nsys.modules['joblib.externals.loky'].get_reusable_executor(reuse=True).shutdown()"),
    )
    tree, _, _, predicted, boosted = verdicts[3:8]
    assert (tree.status.agrees, tree.port_line) == (True, 15), report(verdicts)
    assert "R's was made at a.R:14, and the port's at port.py:15" in predicted.reason
    assert boosted.status.differs
    assert "R drew" in boosted.reason
    assert "ClassificationTree.fit at port.py:27 (3 calls)" in verdicts[-1].not_judged[-1]


@pytest.mark.parametrize(
    ("work", "status", "words"),
    [
        ("Parallel(2, 'threading')([delayed(b.predict)(flowers)])", 0, "AdaBoost.predict at port.py:26"),
        ("cf.ThreadPoolExecutor(1).submit(b.predict, flowers).result()", 0, "AdaBoost.predict at port.py:26"),
        ("multiprocessing.get_context('fork').Pool(1).apply(b.predict, [flowers])", 0, "predict at port.py:26"),
        ("p = multiprocessing.get_context('spawn').Process(); p.start(); p.kill()", 3, "another Python process"),
        ("__import__('subprocess').run([sys.executable, '-Sc', ''])", 3, "another Python process"),
        ("os.system('exit')", 0, "the process started at port.py:26"),
    ],
)
def test_work_that_is_handed_on_is_never_hidden(judged, work, status, words):
    verdicts = judged((PORT, f"{PORT}if __name__ == '__main__': {work}"), PARALLEL)
    assert exit_status(verdicts) == status, report(verdicts)
    assert words in describe(verdicts[-1])


def test_the_command_sends_another_librarys_model_to_the_statistical_judge(tmp_path):
    (tmp_path / "a.R").write_text(
        'write.csv(iris, "iris.csv", row.names = FALSE)\n'
        "t <- tree::tree(Species ~ ., iris)\n"
        "u <- tree::tree(Species ~ ., iris[-1, ])\n"
    )
    (tmp_path / "port.py").write_text(
        "import pandas as pd\nfrom sklearn.tree import DecisionTreeClassifier as Tree\nd = pd.read_csv('iris.csv')\n"
        "Tree(max_depth=1).fit(d.iloc[:, :4], d.Species)\nTree().fit(d.iloc[2:, :4], d.Species[2:])\n"
    )
    files = [str(tmp_path / name) for name in ("a.R", "port.py", "out.json")]
    options = ["--json", files[2], "--timeout", "600", "--out", str(tmp_path / "written")]
    assert main(["trace", files[0], "--against", files[1], *options]) == 1
    assert (tmp_path / "written" / "port.py").exists()
    stump, short = json.loads((tmp_path / "out.json").read_text())["verdicts"]
    assert (stump["status"], stump["line"], stump["function"], stump["port_line"]) == ("differs", 2, "tree", 4)
    assert stump["intervals"]
    assert "pyimpl stood in for R" in stump["notes"][-1]
    assert "R has 149 rows and the port has 148" in short["reason"]


SCORES = """\
suppressMessages({library(survival); library(pec)}); write.csv(veteran, "d.csv", row.names = FALSE)
S <- exp(-outer(1 / veteran$karno / 2, c(0, 30, 90)))
p <- pec(S, Surv(time, status) ~ 1, veteran, times = c(30, 90), exact = FALSE, reference = FALSE, verbose = FALSE)
C <- cindex(S[, 3, drop = FALSE], Surv(time, status) ~ 1, veteran, eval.times = 90, verbose = FALSE)
L <- survdiff(Surv(time, status) ~ celltype, veteran)
K <- survfit(Surv(time, status) ~ 1, veteran)
untied <- transform(veteran, time = time + seq_along(time) / 1000)
p <- pec(S^2, Surv(time, status) ~ 1, untied, times = c(30, 90), exact = FALSE, verbose = FALSE)
U <- concordance(Surv(time, status) ~ karno, untied, timewt = "n/G2")
H <- concordance(Surv(time, status) ~ age, veteran)
"""
SCORES_PORT = """\
import sys, numpy as np, pandas as pd, pyimpl, sksurv.compare, sksurv.metrics, sksurv.nonparametric
d, times = pd.read_csv("d.csv"), np.array([0.0, 30, 90])
y, S = pyimpl.survival_outcome(d.time, d.status), np.exp(-np.outer(1 / d.karno / 2, times))
pyimpl.metrics.brier_score(y, S, times, "pec")
pyimpl.metrics.concordance(y, -S[:, 2], "pec", tau=90)
sksurv.compare.compare_survival(y, d.celltype)
sksurv.nonparametric.kaplan_meier_estimator(d.status == 1, d.time)
untied = pyimpl.survival_outcome(d.time + np.arange(1, 138) / 1000, d.status)
sksurv.metrics.brier_score(untied, untied, S[:, 1:] ** 2, [30, 90])
sksurv.metrics.brier_score(untied, untied, [pyimpl.metrics.kaplan_meier(untied)([30, 90])] * 137, [30, 90])
sksurv.metrics.concordance_index_ipcw(untied, untied, -d.karno)
sys.path.append("spare"); from lifelines.utils import concordance_index
concordance_index(d.time, d.age, d.status)
"""
# For where lifelines is not installed: its signature, and Harrell's index with scores that rise with survival.
LIFELINES = """\
def concordance_index(event_times, predicted_scores, event_observed=None):
    rows = list(zip(event_times, predicted_scores, event_observed))
    pairs = [(a, b) for t, a, died in rows for u, b, too in rows if died and (t < u or (t == u and not too))]
    return sum((a < b) + (a == b) / 2 for a, b in pairs) / len(pairs)
"""


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    spare = tmp_path_factory.mktemp("spare")
    (spare / "lifelines").mkdir()
    (spare / "lifelines" / "__init__.py").touch()
    (spare / "lifelines" / "utils.py").write_text(LIFELINES)
    return judge_of(SCORES, SCORES_PORT.replace('"spare"', repr(str(spare))), tmp_path_factory)


def test_each_kind_of_score_is_paired_whatever_its_groups_are_called(scored):
    right = scored()
    assert exit_status(right) == 0, report(right)
    assert [each.port_line for each in right] == [4, 5, 6, 7, 10, 11, 13]
    assert "R's score at time 0, which the port leaves out" in right[4].not_judged
    wrong = scored(
        ('times, "pec"', 'times, "randomForestSRC"'),
        ("tau=90", "tau=30"),
        ("d.celltype", "d.celltype.replace('large', 'adeno')"),
        ("== 1", "== 0"),
    )
    assert [(each.port_line, each.status.differs) for each in wrong[:4]] == [(line, True) for line in (4, 5, 6, 7)]


@pytest.mark.parametrize(
    ("change", "port_line", "words"),
    [
        (("(untied, untied, S", "(untied[:100], untied, S"), 9, "brier_score computes another figure"),
        (("S[:, 1:] ** 2", "S[:, 1:]"), 9, "In survival"),
        (("S[:, 1:] ** 2, [30, 90]", "S[:, :0:-1] ** 2, [90, 30]"), 9, "In survival"),
        (("2, [30, 90]", "2, [60, 90]"), 9, "scores time 60, which is not among R's"),
        (("ipcw(untied,", "ipcw(untied[:100],"), 11, "concordance_index_ipcw computes another figure"),
        (("untied, -d.karno", "untied, d.karno"), 11, "In risk"),
        (("d.time, d.age", "d.time, -d.age"), 13, "In risk"),
        (("d.age, d.status", "d.age, 1 - d.status"), 13, "coded the other way round"),
    ],
)
def test_a_mistake_in_another_librarys_score_is_named(scored, change, port_line, words):
    [found] = [each for each in scored(change) if not each.status.agrees]
    assert (found.status, found.port_line) == (Status.DIFFERS, port_line), describe(found)
    assert words in found.reason


TUNING = """\
import pandas as pd
from pyimpl import RegressionForest
cars = pd.read_csv("cars.csv")
X, y = cars.drop(columns="mpg"), cars["mpg"]
RegressionForest(random_state=1).tune(X, y, nodesize_try=[2, 4], ntree_try=5)
"""


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("", "", ""),
        ("ntree_try=5", "ntree_try=6", "ntree_try is 5 for R and 6 in the port"),
        ("tune(X, y", "tune(X[1:], y[1:]", "rows"),
        ("random_state=1", "random_state=2", "seed"),
    ],
)
def test_tuning_is_compared(tmp_path, capsys, right, wrong, words):
    (script := tmp_path / "tuning.R").write_text(
        'write.csv(mtcars, "cars.csv", row.names = FALSE); set.seed(1)\n'
        "o <- randomForestSRC::tune(mpg ~ ., mtcars, nodesize.try = c(2, 4), ntree.try = 5)\n"
    )
    (port := tmp_path / "port.py").write_text(TUNING.replace(right, wrong))
    assert main(["trace", str(script), "--against", str(port)]) == (1 if wrong else 0)
    assert words in capsys.readouterr().out
