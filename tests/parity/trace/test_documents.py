"""parity trace on R Markdown and Quarto documents."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from parity.trace.documents import code_of
from rbridge import default_environment
from tests.parity.trace.test_tracing import traced

HERE = Path(__file__).parent
FIT = "```{r}\nlibrary(tree)\nfit <- tree(Species ~ ., iris)\n```\n"


def places(verdicts):
    return sorted((each["file"], each["line"], each["calls"]) for each in verdicts)


def marked(folder, *names):
    """Each line that makes calls says how many."""
    return sorted(
        (name, number, int(mark[1]))
        for name in names
        for number, line in enumerate((folder / name).read_text("utf-8").splitlines(), 1)
        if (mark := re.search(r"# (\d) call", line))
    )


def with_child(folder):
    shutil.copytree(HERE / "parts", folder / "parts")
    return folder


@pytest.mark.live
@pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
def test_a_document_is_rendered_as_without_us_and_each_call_has_its_line(tmp_path, capsys):
    ours, plain = (Path(shutil.copy(HERE / "report.Rmd", with_child(tmp_path / name))) for name in ("ours", "plain"))
    status, verdicts = traced(ours)
    assert (status, places(verdicts)) == (0, marked(HERE, "report.Rmd", "parts/child.Rmd"))
    assert "run with rmarkdown::render" in capsys.readouterr().out

    r = default_environment()
    render = [r.rscript, "-e", "rmarkdown::render('report.Rmd')"]
    subprocess.run(render, cwd=plain.parent, env=r.script_variables(), check=True)
    assert ours.with_suffix(".html").read_bytes() == plain.with_suffix(".html").read_bytes()
    files = [{each.relative_to(path.parent) for each in path.parent.rglob("*")} for path in (ours, plain)]
    assert files[0] ^ files[1] == {Path("report.json")}


@pytest.mark.live
def test_quarto_is_knitted_and_a_cached_chunk_is_no_pass(tmp_path, capsys):
    document = with_child(tmp_path) / "report.qmd"
    document.write_text(
        "---\nexecute:\n  error: true\nparams:\n  n: 2\n---\n"
        "```{r}\nlibrary(tree); stop('shown')\n```\n"
        "```{r}\n#| cache: true\nfor (i in 1:params$n) tree(Species ~ ., iris) # 2 calls, café\n```\n"
        "{{< include parts/child.Rmd >}}\n\n"
        "There are `{r} misclass.tree(in_child)` mistakes. # 1 call\n",
        "utf-8",
    )
    status, verdicts = traced(document)
    assert (status, places(verdicts)) == (0, marked(tmp_path, "report.qmd", "parts/child.Rmd"))
    assert "run with knitr::knit" in capsys.readouterr().out
    # Petal.Width alone misplaces 6 flowers, as summary() says in R.
    assert "There are 6 mistakes." in (tmp_path / "report.md").read_text("utf-8")

    status, (*calls, cached) = traced(document)
    assert (status, len(calls), cached["status"], cached["line"]) == (3, 2, "not run", 10)


@pytest.mark.live
@pytest.mark.parametrize(
    ("rest", "file", "line", "words"),
    [
        ("```{r child='child.Rmd'}\n```\n", "child.Rmd", 4, "R stopped here: no such thing"),
        ("```{r}\n1\nx <- (1 +* 2)\n```\n", "report.Rmd", 10, "unexpected"),
        ("Text\n`r 1`\n`r 1 +* 2`\n", "report.Rmd", 10, "unexpected"),
        ("```{r}\nlibrary(nosuchpackage)\nnosuchother::f()\n```\n", "report.Rmd", 9, "nosuchpackage,nosuchother"),
        ("```{r}\nquit()\n```\n", "report.Rmd", 9, "before its end"),
    ],
)
def test_a_document_that_stops_gives_the_file_and_line(tmp_path, capsys, rest, file, line, words):
    (tmp_path / "child.Rmd").write_text("Text\n```{r}\nf <- function() {\n  stop('no such thing')\n}\nf()\n```\n")
    (tmp_path / "report.Rmd").write_text("---\noutput: nosuchformats::paper\n---\n" + FIT + rest)
    status, (fit, last) = traced(tmp_path / "report.Rmd")
    assert (status, fit["status"], last["status"]) == (3, "identical", "not run")
    assert (last["file"], last["line"], words in last["reason"]) == (file, line, True)
    assert "since " in capsys.readouterr().out.splitlines()[-1]


@pytest.mark.live
def test_an_r_without_knitr_runs_the_chunks(tmp_path, capsys):
    """The script's own profile leaves R a library that has only tree and R's base packages."""
    (tmp_path / "library").mkdir()
    (tmp_path / ".Rprofile").write_text(
        "local({\n"
        "  kept <- c('tree', rownames(utils::installed.packages(priority = 'base')))\n"
        "  file.symlink(find.package(kept), 'library')\n"
        "  assign('.lib.loc', normalizePath('library'), environment(.libPaths))\n"
        "})\n"
    )
    (tmp_path / "report.Rmd").write_text(FIT + "`r 1`\n")
    status, (fit, inline) = traced(tmp_path / "report.Rmd")
    assert (status, fit["status"], fit["line"], inline["status"]) == (3, "identical", 3, "not covered")
    assert ("lacks knitr" in capsys.readouterr().out, (tmp_path / "report.md").exists()) == (True, False)


@pytest.mark.parametrize(
    "text", ["```{r, child='a.Rmd'}\n```", "```{r}\n#| child: a.Rmd\n```", "{{< include a.qmd >}}"]
)
def test_without_knitr_a_child_is_named_as_not_run(text):
    assert code_of(text)[1] == ("its child documents",)
