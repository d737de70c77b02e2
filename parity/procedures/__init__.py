"""The named computations, each in a folder of its own. docs/internals/adding-a-model.md says what one holds."""
