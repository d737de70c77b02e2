"""`parity check` and `parity record`: the built-in and saved cases against R."""
