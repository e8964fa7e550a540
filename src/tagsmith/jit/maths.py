"""Functions that vectorise, for compiled code."""

from typing import Any

import numpy as np

from tagsmith.jit.decorators import inline
from tagsmith.support.arrays import Array

Float = float | np.floating[Any]  # compiled code keeps to 32 bits where it is told to


@inline
def quick_exp(x: Float) -> np.float32:
    """e^x to one part in 5,000, for x within ±40. Unlike the library's, it vectorises."""
    power = min(max(np.float32(x), np.float32(-40)), np.float32(40)) * np.float32(1.442695)
    whole = np.floor(power)
    rest = power - whole
    curve = np.float32(0.695802) + rest * (np.float32(0.225068) + rest * np.float32(0.07913))
    doubled = np.int32(np.int32(whole) + 127 << 23).view(np.float32)
    return np.float32(doubled * (np.float32(1) + rest * curve))


@inline
def quick_log(x: Float) -> np.float32:
    """The natural logarithm of a positive number, to within 0.0001. It vectorises too."""
    bits = np.float32(x).view(np.int32)
    rest = np.int32(bits & 0x7FFFFF | 127 << 23).view(np.float32) - np.float32(1)
    curve = np.float32(0.222631) - rest * np.float32(0.056929)
    curve = np.float32(0.997249) + rest * (rest * curve - np.float32(0.469804))
    return np.float32(np.float32((bits >> 23) - 127) * np.float32(0.693147) + rest * curve)


@inline
def dot(a: Array, b: Array) -> np.float32:
    """Of two vectors of any types, as far as the first goes."""
    total = np.float32(0)
    for at in range(len(a)):
        total += np.float32(a[at]) * np.float32(b[at])
    return total
