"""`blend`, with a sentence encoder as one more source of candidates and signals."""
