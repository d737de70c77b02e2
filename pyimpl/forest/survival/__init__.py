"""The family of right-censored survival."""
