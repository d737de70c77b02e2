"""AdaBoost as R's ada does it, on the trees of `pyimpl.rpart`. docs/internals/ada.md has the rules."""
