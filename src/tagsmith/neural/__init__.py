"""Networks that read a text, and the heads on top of them. It needs the `neural` extra.

PyTorch trains (`stages`, `descent`). ONNX Runtime runs what was trained (`encoder`), so a saved
model loads quickly, offline, on a CPU.
"""
