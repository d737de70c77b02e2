"""Each command's `PURPOSE` and `add_to(command)`. These modules load nothing heavy, so --help is quick."""
