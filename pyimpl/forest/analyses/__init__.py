"""What R's follow-on functions work out from a forest of any family."""
