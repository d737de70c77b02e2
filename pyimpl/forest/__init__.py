"""randomForestSRC's survival forest."""
