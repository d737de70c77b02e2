"""Calls pyreadstat in a process of its own, since some damaged files crash it. Request and reply are pickles."""

import pickle
import sys

import pyreadstat

if __name__ == "__main__":
    reader, path, options = pickle.load(sys.stdin.buffer)
    try:
        columns, about = getattr(pyreadstat, reader)(path, output_format="dict", **options)
        reply: object = columns, vars(about)
    except Exception as error:
        reply = str(error) or type(error).__name__
    pickle.dump(reply, sys.stdout.buffer)
