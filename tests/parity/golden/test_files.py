"""The files that R code is given, or reads for itself."""

import re
import shutil
import zipfile
from types import SimpleNamespace

import pytest

from parity.errors import InputError, NoAnswerError
from parity.golden.code import RCode
from parity.golden.result import as_python, unpack
from parity.golden.store import FixtureStore
from rbridge import RSession

ROWS = "x,who\n1,private\n2,person\n"


@pytest.fixture(scope="module")
def session():
    with RSession(timeout=60) as session:
        yield session


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture
def project(tmp_path):
    files = {"pyproject.toml": "", "r/rows.csv": ROWS, "r/unused.csv": ROWS, "data/é b.csv": ROWS}
    return write(tmp_path / "project", files | {"r/lib/helper.R": "total <- sum(read.csv('../rows.csv')$x)"})


def fetch(project, *code, session=None, **data):
    """R's value, through the fixture of a test in the project. With a session, that may be recorded."""
    test_file = project / "tests" / "test_it.py"
    option = lambda name: session and name == "--parity-record"  # noqa: E731
    config = SimpleNamespace(getoption=option, invocation_params=SimpleNamespace(dir=project))
    test = SimpleNamespace(path=test_file, config=config, listchain=list, user_properties=[])
    script = RCode(code, data, 1, test_file)
    found = FixtureStore(test).fetch(script.case, lambda: script.answer(session), lambda *_: True, script.folders)
    return as_python(unpack(found.answer.outputs))


def run(project, session, code):
    script = write(project, {"r/main.R": code}) / "r" / "main.R"
    return RCode([script], {}, 1, project / "tests" / "test_it.py").answer(session)


@pytest.mark.live
@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("read.csv(paste0('ro', 'ws.csv'))", ["rows.csv"]),
        ("source('lib/helper.R', chdir = TRUE)", ["lib/helper.R", "rows.csv"]),
        ("readLines('../data/é b.csv')", ["../data/é b.csv"]),
        ("setwd('..'); scan('data/é b.csv', '')", ["../data/é b.csv"]),
        ("readLines(file.path(dirname(getwd()), 'data', 'é b.csv'))", ["../data/é b.csv"]),
        ("con <- file('rows.csv'); readLines(con); close(con)", ["rows.csv"]),
        ("data.table::fread('rows.csv'); data.table::fread('a,b\\n1,2')", ["rows.csv"]),
        ("parallel::mclapply(c('rows.csv', 'unused.csv'), read.csv, mc.cores = 2)", ["rows.csv", "unused.csv"]),
        ("file.copy('rows.csv', copy <- tempfile()); read.csv(copy)", ["rows.csv"]),
        ("writeLines(readLines('rows.csv'), 'rows.csv')", ["rows.csv"]),
        ("write.csv(1, 'unused.csv'); read.csv('unused.csv'); plot(1)", []),
        ("data.table::fwrite(list(1), 'unused.csv'); read.csv('unused.csv')", []),
        ("if (!file.exists('cache.rds')) saveRDS(1, 'cache.rds'); readRDS('cache.rds')", []),
        ("if (getRversion() >= '4.5') tools::md5sum(bytes = raw(1)); tools::md5sum('rows.csv')", ["rows.csv"]),
        ("library(splines); data(mtcars); readLines(system.file('DESCRIPTION')); file.exists('/')", []),
    ],
)
def test_the_files_read_are_found_and_those_written_are_not(project, session, code, names):
    assert [each.name for each in run(project, session, f"{code}\n1").files] == names
    assert not list(project.rglob("*.pdf"))


@pytest.mark.live
def test_binary_files_are_found(project, session):
    run(project, session, "d <- data.frame(x = 1); saveRDS(d, 'a'); save(d, file = 'b'); foreign::write.dta(d, 'c'); 1")
    answer = run(project, session, "load('b'); readRDS('a')$x + d$x + foreign::read.dta('c')$x")
    assert ([each.name for each in answer.files], as_python(unpack(answer.outputs))) == (["a", "b", "c"], 3)


@pytest.mark.live
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"r/rows.csv": ROWS + "3,more\n"}, "rows.csv has changed"),
        ({"r/lib/helper.R": "total <- 0"}, "lib/helper.R has changed"),
        ({"r/local.R": ""}, "local.R is new"),
        ({"r/parts/2.csv": ""}, "the list of files for 'parts' has changed"),
        ({"r/more.txt": ""}, "the list of files for '*.txt' has changed"),
        ({"data/é b.csv": "x\n1\n"}, "the data in given has changed"),
    ],
)
def test_a_change_is_noticed_with_no_r_in_another_checkout(project, session, tmp_path, change, message):
    code = """source('lib/helper.R', chdir = TRUE); if (file.exists('local.R')) source('local.R')
              total + nrow(read.csv(given)) + length(c(list.files('parts', '[[:digit:]].csv$'), Sys.glob('*.txt')))"""
    write(project, {"r/main.R": code, "r/parts/1.csv": ""})
    assert fetch(project, project / "r/main.R", given=project / "data/é b.csv", session=session) == 3 + 2 + 1
    with zipfile.ZipFile(next(project.rglob("*.npz"))) as archive:
        assert not re.search(
            b"private|project|" + tmp_path.name.encode(), b"".join(map(archive.read, archive.namelist()))
        )
    moved = shutil.move(project, tmp_path / "deeper" / "checkout")
    write(moved, {"r/unused.csv": "changed", "r/parts/notes.md": ""})
    (moved / "r/rows.csv").write_bytes(ROWS.replace("\n", "\r\n").encode())
    assert fetch(moved, moved / "r/main.R", given=moved / "data/é b.csv") == 6
    with pytest.raises(NoAnswerError, match=f"is stale: {re.escape(message)}"):
        fetch(write(moved, change), moved / "r/main.R", given=moved / "data/é b.csv")


@pytest.mark.live
def test_each_script_runs_in_its_own_folder(project, session):
    write(
        project, {"r/a.R": "a <- readLines('n')\n", "r/n": "1\n", "data/b.R": "\nb <- readLines('n')", "data/n": "2\n"}
    )
    code = ["z <- readLines('n')", project / "r/a.R", project / "data/b.R", "c(z, a, b, readLines('n'))"]
    assert list(fetch(project, *code, session=session)) == ["1", "1", "2", "2"]
    (project / "data/n").unlink()
    with pytest.raises(NoAnswerError, match="n is missing"):
        fetch(project, *code)


@pytest.mark.live
def test_paths_may_be_folders_or_lie_in_lists(project, session):
    code = "c(length(dir(folder)), nrow(do.call(rbind, lapply(all$files, read.csv))))"
    data = {"folder": project / "data", "all": {"files": [project / "r/rows.csv", project / "r/unused.csv"]}}
    assert list(fetch(project, code, session=session, **data)) == [1, 4]
    write(project, {"data/é b.csv": "", "r/unused.csv": ""})
    with pytest.raises(NoAnswerError, match="the data in folder, all has changed"):
        fetch(project, code, **data)


@pytest.mark.live
def test_code_that_changes_its_own_input_is_not_recorded(project, session):
    with pytest.raises(NoAnswerError, match=r"read rows\.csv and then changed it"):
        run(project, session, "write.csv(read.csv('rows.csv'), 'rows.csv'); 1")


@pytest.mark.live
@pytest.mark.filterwarnings("ignore::rbridge.RWarning")
def test_text_alone_runs_in_an_empty_folder(project, session):
    write(project, {"tests/rows.csv": ROWS})
    with pytest.raises(NoAnswerError, match="as a Path"):
        fetch(project, "read.csv('rows.csv')", session=session)


def test_a_path_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "latin.R").write_bytes(b"'\xe9'")
    with pytest.raises(InputError, match=r"no file or folder .*absent\.csv"):
        RCode(["f"], {"f": tmp_path / "absent.csv"}, 1)
    with pytest.raises(InputError, match=r"Cannot read the R script .*absent\.R"):
        RCode([tmp_path / "absent.R"], {}, 1)
    with pytest.raises(InputError, match="not UTF-8"):
        RCode([tmp_path / "latin.R"], {}, 1)
