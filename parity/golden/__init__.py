"""Golden tests: any R result, recorded beside a test and matched against a Python value."""
