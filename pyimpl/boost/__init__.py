"""AdaBoost as R's ada does it, on rpart's trees.

Splits that tie in theory are common, and rounding decides them. So a quick screen finds each node's
best split, and only close calls are scored again with every addition in R's order.
"""
