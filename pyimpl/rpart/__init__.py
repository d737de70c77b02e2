"""The trees of R's rpart: growth, pruning by complexity, competitors, surrogates and prediction.

docs/internals/rpart.md has the rules, and its section "How the code is arranged" says where to start.
"""
