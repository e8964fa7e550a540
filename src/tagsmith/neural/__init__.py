"""Pretrained sentence encoders, and networks on top of them. It needs the `neural` extra.

PyTorch trains (`pretrained`, `mapping`). ONNX Runtime runs what was trained (`encoder`), so a saved
model loads quickly, offline, on a CPU.
"""
