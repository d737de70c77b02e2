"""`parity fuzz`: generated cases against live R."""
