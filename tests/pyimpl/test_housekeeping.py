"""Loading a model leaves Python's garbage collector as the program had it."""

import subprocess
import sys

SCRIPT = """
import gc
gc.freeze()
from pyimpl import DataWarning
print(gc.isenabled(), gc.get_freeze_count() > 0)
gc.unfreeze()
gc.disable()
from pyimpl import survival_outcome
print(gc.isenabled(), gc.get_freeze_count() > 0)
gc.enable()

class Cycle:
    def __del__(self, print=print):
        print("finalised")

cycle = Cycle()
cycle.itself = cycle
del cycle
"""


def test_its_settings_stay_and_a_last_cycle_is_finalised():
    printed = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines() == ["True True", "False False", "finalised"]
