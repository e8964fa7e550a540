"""What compiled code is written with. See docs/architecture.md."""

from tagsmith.jit.decorators import by_address, caller, in_turn, inline, kernel
from tagsmith.jit.maths import Float, dot, quick_exp, quick_log
from tagsmith.jit.references import lightened
from tagsmith.jit.simd import prefetch
from tagsmith.jit.spans import clear, viewed

__all__ = [
    "Float",
    "by_address",
    "caller",
    "clear",
    "dot",
    "in_turn",
    "inline",
    "kernel",
    "lightened",
    "prefetch",
    "quick_exp",
    "quick_log",
    "viewed",
]
