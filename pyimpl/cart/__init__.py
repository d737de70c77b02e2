"""The trees of R's tree package. docs/internals/tree.md has the rules that they follow."""
