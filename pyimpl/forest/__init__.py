"""randomForestSRC's forests: one grower, and a folder for each family of outcome."""
