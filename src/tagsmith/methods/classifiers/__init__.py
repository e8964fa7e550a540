"""The three neural rivals of HASHET (its section 5.1). See docs/classifiers.md."""
