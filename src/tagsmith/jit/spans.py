"""Arrays as compiled code sees them: an address and a shape, where numba's own have seven fields.

A span has `len`, `shape`, iteration, slices with no step, and whole-number indexes. Only a literal
index counts from the end, which spares every other one a test.
"""

import operator
import zlib
from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import (
    intrinsic,
    lower_builtin,
    make_attribute_wrapper,
    models,
    register_model,
    type_callable,
)


class Span(types.IterableType):
    """The type of a contiguous array."""

    def __init__(self, dtype: Any, ndim: int = 1) -> None:
        self.dtype, self.ndim = dtype, ndim
        super().__init__(f"span{ndim}_{short_name(dtype)}")

    @property
    def item(self) -> Any:
        return self.dtype if self.ndim == 1 else Span(self.dtype, self.ndim - 1)

    @property
    def iterator_type(self) -> Any:
        return _Iterator(self)


class _Iterator(types.SimpleIteratorType):
    def __init__(self, span: Span) -> None:
        self.span = span
        super().__init__(f"iter_{span}", span.item)


@register_model(Span)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, kind: Span) -> None:
        shape = types.UniTuple(types.intp, kind.ndim)
        super().__init__(manager, kind, [("data", types.CPointer(kind.dtype)), ("shape", shape)])


@register_model(_Iterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Iterator) -> None:
        super().__init__(manager, kind, [("span", kind.span), ("at", types.CPointer(types.intp))])


make_attribute_wrapper(Span, "shape", "shape")


def short_name(kind: Any) -> str:
    """numba writes a type's name into every symbol and call, and a record's runs to kilobytes."""
    return f"{zlib.crc32(str(kind).encode()):08x}"


def parts_of(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, list[Any]]:
    """The address and shape of a span, or of an array such as a constant or a record's field."""
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        return array.data, cgutils.unpack_tuple(builder, array.shape)
    shape = [builder.extract_value(value, [1, axis]) for axis in range(kind.ndim)]
    return builder.extract_value(value, 0), shape


def span_of(context: Any, builder: Any, kind: Span, data: Any, shape: list[Any]) -> Any:
    """The reverse of `parts_of`."""
    span = builder.insert_value(context.get_constant_undef(kind), data, 0)
    for axis, size in enumerate(shape):
        span = builder.insert_value(span, size, [1, axis])
    return span


@intrinsic
def viewed(typing_context: Any, whole: Any, number: Any) -> Any:
    """The bytes of a record or a span, as a span of numbers such as `np.float32`."""
    kind = Span(number.instance_type)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data, size = _bytes_of(context, builder, whole, values[0])
        data = builder.bitcast(data, context.get_value_type(kind.dtype).as_pointer())
        count = builder.udiv(size, size.type(kind.dtype.bitwidth // 8))
        return span_of(context, builder, kind, data, [count])

    return kind(whole, number), emit


@intrinsic
def clear(typing_context: Any, whole: Any) -> Any:
    """Set all the bytes of a record or a span to zero."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        cgutils.memset(builder, *_bytes_of(context, builder, whole, values[0]), 0)
        return context.get_dummy_value()

    return numba.none(whole), emit


def _bytes_of(context: Any, builder: Any, kind: Any, value: Any) -> tuple[Any, Any]:
    is_record = isinstance(kind, types.Record)
    data, shape = (value, []) if is_record else parts_of(context, builder, kind, value)
    return data, _product(builder, cgutils.intp_t(context.get_abi_sizeof(data.type.pointee)), shape)


def _indexes(index: Any) -> list[Any]:
    return list(index) if isinstance(index, types.BaseTuple) else [index]


@infer_global(operator.getitem)
class _Reading(AbstractTemplate):
    prefer_literal = True

    def generic(self, arguments: Any, _: Any) -> Any:
        span, index = arguments
        if not isinstance(span, Span):
            return None
        if isinstance(index, types.SliceType):
            return None if index.has_step else span(span, types.slice2_type)
        for each in _indexes(index):
            if not isinstance(each, types.Integer):
                return None
            span = span.item
        return span(*arguments)


@infer_global(operator.setitem)
class _Writing(AbstractTemplate):
    prefer_literal = True

    def generic(self, arguments: Any, _: Any) -> Any:
        span, index, _ = arguments
        is_item = isinstance(span, Span) and len(_indexes(index)) == span.ndim
        return numba.none(span, index, span.dtype) if is_item else None


type_callable(len)(lambda _: lambda span: types.intp if isinstance(span, Span) else None)


def _product(builder: Any, number: Any, sizes: list[Any]) -> Any:
    for size in sizes:
        number = builder.mul(number, size)
    return number


def _locate(context: Any, builder: Any, kinds: Any, values: Any) -> tuple[Any, list[Any]]:
    """The address and shape of what some indexes pick."""
    data, shape = parts_of(context, builder, kinds[0], values[0])
    is_tuple = isinstance(kinds[1], types.BaseTuple)
    indexes = cgutils.unpack_tuple(builder, values[1]) if is_tuple else [values[1]]
    for kind, index in zip(_indexes(kinds[1]), indexes, strict=True):
        at, (size, *shape) = context.cast(builder, index, kind, types.intp), shape
        if isinstance(kind, types.IntegerLiteral) and kind.literal_value < 0:
            at = builder.add(at, size)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, at, size)
        data = builder.gep(data, [_product(builder, at, shape)], inbounds=True)
    return data, shape


def _item_at(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    if shape:
        return span_of(context, builder, kind, data, shape)
    return context.unpack_value(builder, kind, data)


@lower_builtin(len, Span)
def _length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.extract_value(values[0], [1, 0])


@lower_builtin(operator.getitem, Span, types.Integer)
@lower_builtin(operator.getitem, Span, types.BaseTuple)
def _get(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    found = _locate(context, builder, signature.args, values)
    return _item_at(context, builder, signature.return_type, *found)


@lower_builtin(operator.setitem, Span, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data, _ = _locate(context, builder, signature.args, values)
    context.pack_value(builder, signature.args[2], values[2], data)
    return context.get_dummy_value()


@lower_builtin(operator.getitem, Span, types.SliceType)
def _slice(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data, (size, *rest) = parts_of(context, builder, signature.args[0], values[0])

    def within(least: Any, field: int) -> Any:
        at = builder.extract_value(values[1], field)
        at = builder.select(builder.icmp_signed("<", at, at.type(0)), builder.add(at, size), at)
        at = builder.select(builder.icmp_signed("<", at, size), at, size)
        return builder.select(builder.icmp_signed(">", at, least), at, least)

    start = within(size.type(0), 0)
    data = builder.gep(data, [_product(builder, start, rest)], inbounds=True)
    shape = [builder.sub(within(start, 1), start), *rest]
    return span_of(context, builder, signature.return_type, data, shape)


@lower_builtin("getiter", Span)
def _iterate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    at = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
    return cgutils.make_anonymous_struct(builder, [values[0], at])


@lower_builtin("iternext", _Iterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    kind, (span, place) = signature.args[0].span, cgutils.unpack_tuple(builder, values[0], 2)
    (data, (size, *rest)), at = parts_of(context, builder, kind, span), builder.load(place)
    result.set_valid(has_more := builder.icmp_signed("<", at, size))
    with builder.if_then(has_more):
        data = builder.gep(data, [_product(builder, at, rest)], inbounds=True)
        result.yield_(_item_at(context, builder, kind.item, data, rest))
        builder.store(cgutils.increment_index(builder, at), place)
