import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np

import pyimpl
from pyimpl.jit import method, routine
from pyimpl.jit.linking import KernelCompiler

USE_A_KERNEL = "import pyimpl, sys; print(pyimpl.RRandom(42).sample(10, 2)); assert 'rbridge' not in sys.modules"


def test_only_the_first_run_compiles_and_says_so(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run(
            [sys.executable, "-c", USE_A_KERNEL], env=environment, capture_output=True, text=True, check=True
        )
        for _ in range(2)
    )
    assert first.stdout == second.stdout == "[1 5]\n"
    assert first.stderr.count("Compiling") == 1
    assert second.stderr == ""


def test_a_kernel_follows_an_edit_to_a_step_in_another_folder(tmp_path):
    copy = tmp_path / "pyimpl"
    shutil.copytree(Path(pyimpl.__file__).parent / "jit", copy / "jit", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in ("steps", "kernels"):
        (copy / folder).mkdir()
    (copy / "__init__.py").touch()
    for name in ("arrays.py", "housekeeping.py"):
        shutil.copy(Path(pyimpl.__file__).with_name(name), copy)
    (copy / "kernels" / "outer.py").write_text(
        "from pyimpl.jit import kernel\nfrom pyimpl.steps.inner import inner\n@kernel\ndef outer(): return inner()\n"
    )
    for value in (1, 22):
        (copy / "steps" / "inner.py").write_text(f"from pyimpl.jit import step\n@step\ndef inner(): return {value}\n")
        code = f"from pyimpl.kernels.outer import outer; assert outer() == {value}"
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_method_is_that_of_the_records_own_class():
    @method
    def applied_to(self, number): ...

    class Adding(NamedTuple):
        amount: int

        def applied_to(self, number):
            return number + self.amount

    class Scaling(NamedTuple):
        amount: int

        def applied_to(self, number):
            return number * self.amount

    apply = numba.njit(lambda record, number: record.applied_to(number))
    assert [apply(Adding(3), 5), apply(Scaling(3), 5)] == [8, 15]


def test_compiled_kernels_outlast_a_new_installation_but_not_a_change_in_what_they_call(tmp_path):
    shutil.copytree(Path(pyimpl.__file__).parent, tmp_path / "pyimpl", ignore=shutil.ignore_patterns("__pycache__"))
    (probe := tmp_path / "pyimpl" / "probe").mkdir()
    (probe / "constant.py").write_text("ANSWER = 1")
    (probe / "own.py").write_text(
        "from pyimpl.jit import kernel\nfrom pyimpl.probe.constant import ANSWER\n@kernel\ndef answer(): return ANSWER"
    )

    def run():
        code = "from pyimpl.probe.own import answer; print(answer(), len(answer.stats.cache_hits))"
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels"), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=variables, text=True).split()

    assert run() == ["1", "0"]
    os.utime(probe / "own.py", (0, 0))
    assert run() == ["1", "1"]
    (probe / "constant.py").write_text("ANSWER = 2")
    assert run() == ["2", "0"]


def visited(start, stop, stride, limit, found):
    count = 0
    for i in range(start, stop, stride):
        for j in range(i):
            if j == limit:
                break
            found[count] = i * j
            count += 1
        limit += 1  # an argument that changes, beside those that do not
    return count


def test_a_kernels_loops_are_pythons():
    compiled = numba.njit(visited, pipeline_class=KernelCompiler, _nrt=False)
    for bounds in itertools.product([-3, 0, 2, 9], [-3, 0, 2, 9], [1, 2, 4, -1, -5], [0, 3]):
        ours, pythons = np.zeros((2, 100), np.int64)
        assert compiled(*bounds, ours) == visited(*bounds, pythons)
        np.testing.assert_array_equal(ours, pythons)


class Inner(NamedTuple):
    values: np.ndarray
    offset: int


class Outer(NamedTuple):
    first: Inner
    second: Inner


Inner.__module__ = Outer.__module__ = "pyimpl.probe"  # only the package's own tuples are passed by address


@routine
def add_offset(inner, at):
    inner.values[at] += inner.offset
    return Inner(inner.values, inner.offset + 1)


@routine
def take_turns(outer, count):
    own, other = outer.first, outer.second
    for at in range(count):
        own, other = other, add_offset(own, at)
    return add_offset(outer.first, count).offset


def test_a_tuple_passed_by_address_is_still_a_value():
    compiled = numba.njit(lambda outer: take_turns(outer, 5), pipeline_class=KernelCompiler, _nrt=False)
    values = np.zeros((2, 6), np.int64)
    assert compiled(Outer(Inner(values[0], 10), Inner(values[1], 20))) == 11
    assert values.tolist() == [[10, 0, 11, 0, 12, 10], [0, 20, 0, 21, 0, 0]]
