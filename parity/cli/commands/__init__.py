"""One module for each command, with its PURPOSE, `add_to(parser)` and `run(options)`, which gives the exit status.

Each imports its job inside `run`, which keeps numpy and numba out of --help.
"""
