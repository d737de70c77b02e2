"""`parity trace --out`: writes the calls of a script as Python, with their data and a test that needs no R."""
