"""`parity compare`: a procedure on the user's own data, exactly and then statistically."""
