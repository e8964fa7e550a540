"""The methods that need no neural network. docs/methods.md gives their formulas."""
