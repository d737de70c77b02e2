"""`parity trace`: runs a user's R script, and repeats in pyimpl each call that it makes to the reference packages."""
