"""Sixteen numbers as one value, for compiled code. LLVM maps it to the vectors that a CPU has.

numba vectorises only long, simple loops. With these, `load(a) * 2 + load(b)` is a few instructions.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NoReturn

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros as trailing_zeros
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from tagsmith.jit.spans import parts_of

WIDTH = 16
FLOATS, CODES = ("f4", WIDTH), ("u4", WIDTH)  # as a record's fields
Vector = Any
_PLACES = ir.VectorType(cgutils.int32_t, WIDTH)


class _Vector(types.Type):
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"vector({item})")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        item = manager.lookup(kind.item).get_value_type()
        super().__init__(manager, kind, ir.VectorType(item, WIDTH))


def _only_compiled() -> NoReturn:
    raise TypeError("vectors exist in compiled code only")


def load(array: Any, at: int = 0) -> Vector:
    """`WIDTH` items of a contiguous array. Only NUMBA_BOUNDSCHECK checks that it has them."""
    _only_compiled()


def store(array: Any, at: int, vector: Vector) -> None:
    _only_compiled()


def spread(number: Any) -> Vector:
    """The number in every place, keeping its type."""
    _only_compiled()


def where(condition: Vector, yes: Vector, no: Vector) -> Vector:
    _only_compiled()


@intrinsic
def bits_of(typing_context: Any, condition: Any) -> Any:
    """A number whose bit i is set where the condition holds in place i."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(condition), emit


@intrinsic
def count_bits(typing_context: Any, number: Any) -> Any:
    """Those that are set."""
    return types.int64(types.int64), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def as_float_vector(typing_context: Any, whole: Any) -> Any:
    """The values of signed whole numbers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sitofp(values[0], context.get_value_type(signature.return_type))

    return _Vector(types.float32)(whole), emit


@intrinsic
def sum_of(typing_context: Any, floats: Any) -> Any:
    """Of a vector's."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        total = values[0]
        for step in (8, 4, 2, 1):
            others = ir.Constant(_PLACES, [at ^ step for at in range(WIDTH)])
            total = builder.fadd(total, builder.shuffle_vector(total, total, others))
        return builder.extract_element(total, cgutils.int32_t(0))

    return types.float32(floats), emit


@intrinsic
def add_pair_products(typing_context: Any, total: Any, pairs: Any, shorts: Any, at: Any) -> Any:
    """Each of `pairs` is two 16-bit numbers. Add its dot product with `shorts[at : at + 2]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        short, long = (ir.VectorType(ir.IntType(bits), 2 * WIDTH) for bits in (16, 32))
        address = _address(context, builder, shorts, values[2], values[3], 2)
        pair = builder.load(builder.bitcast(address, cgutils.int32_t.as_pointer()), align=2)
        both = values[1], _as_vector(context, builder, pair, types.int32, total)
        products = builder.mul(*(builder.sext(builder.bitcast(v, short), long) for v in both))
        halves = (ir.Constant(_PLACES, list(range(n, 2 * WIDTH, 2))) for n in (0, 1))
        sums = builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))
        return builder.add(values[0], sums)

    return total(total, pairs, shorts, types.intp), emit


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]`, so that many cache misses are waited for at once."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, _ = parts_of(context, builder, array, arguments[0])
        offset = context.cast(builder, arguments[1], index, numba.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data
        return context.get_dummy_value()

    return numba.none(array, index), emit


def _address(
    context: Any, builder: Any, kind: Any, array: Any, at: Any = None, count: int = WIDTH
) -> Any:
    (data, shape), at = parts_of(context, builder, kind, array), at or cgutils.intp_t(0)
    for offset in (0, count - 1) if context.enable_boundscheck else ():
        place = builder.add(at, cgutils.intp_t(offset))
        cgutils.do_boundscheck(context, builder, place, reduce(builder.mul, shape))
    vector = context.get_value_type(_Vector(kind.dtype))
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, wanted: _Vector) -> Any:
    if isinstance(kind, _Vector):
        return value
    zeros = ir.Constant(_PLACES, None)
    vector = ir.Constant(context.get_value_type(wanted), ir.Undefined)
    item = context.cast(builder, value, kind, wanted.item)
    return builder.shuffle_vector(
        builder.insert_element(vector, item, cgutils.int32_t(0)), vector, zeros
    )


def _first_vector(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _Vector)), None)


type_callable(load)(lambda _: lambda array, at=None: _Vector(array.dtype))
type_callable(store)(lambda _: lambda array, at, vector: types.none)
type_callable(spread)(lambda _: lambda number: _Vector(number))
type_callable(where)(lambda _: lambda condition, yes, no: _first_vector(yes, no))


@lower_builtin(load, types.Any)
@lower_builtin(load, types.Any, types.Integer)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = signature.return_type.item.bitwidth // 8
    return builder.load(_address(context, builder, signature.args[0], *values), align=size)


@lower_builtin(store, types.Any, types.Integer, _Vector)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    size = signature.args[2].item.bitwidth // 8
    builder.store(values[2], _address(context, builder, signature.args[0], *values[:2]), align=size)
    return context.get_dummy_value()


@lower_builtin(spread, types.Number)
def _spread(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _as_vector(context, builder, values[0], signature.args[0], signature.return_type)


@lower_builtin(where, _Vector, types.Any, types.Any)
def _where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    choices = zip(values[1:], signature.args[1:], strict=True)
    return builder.select(
        values[0], *(_as_vector(context, builder, *each, signature.return_type) for each in choices)
    )


def _define(function: Any, instruction: Callable[..., Any], gives: Any = None) -> None:
    """An operator on two vectors, or on a vector and a number, which takes the vector's type."""

    def typer(a: Any, b: Any) -> Any:
        return _first_vector(a, b) and (gives or _first_vector(a, b))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        wanted, operands = _first_vector(*signature.args), zip(values, signature.args, strict=True)
        return instruction(builder, *(_as_vector(context, builder, *o, wanted) for o in operands))

    type_callable(function)(lambda _: typer)
    lower_builtin(function, _Vector, _Vector)(emit)
    lower_builtin(function, _Vector, types.Number)(emit)
    lower_builtin(function, types.Number, _Vector)(emit)


# Arithmetic and order are for floats. Equality and bits are for whole numbers.
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.and_, ir.IRBuilder.and_)
_CONDITION = _Vector(types.boolean)
_define(operator.gt, lambda builder, a, b: builder.fcmp_ordered(">", a, b), _CONDITION)
_define(operator.ge, lambda builder, a, b: builder.fcmp_ordered(">=", a, b), _CONDITION)
_define(operator.eq, lambda builder, a, b: builder.icmp_unsigned("==", a, b), _CONDITION)
