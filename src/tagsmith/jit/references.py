"""Named tuples by reference. By value, a source's arguments would be some hundreds of numbers."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from tagsmith.jit.spans import Span, parts_of, short_name, span_of


class _Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"{target.instance_class.__name__}_{short_name(target)}")


@register_model(_Reference)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, cgutils.voidptr_t)


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:
        return dict(zip(kind.target.fields, kind.target, strict=True)).get(name)


@lower_getattr_generic(_Reference)
def _field(context: Any, builder: Any, kind: _Reference, value: Any, name: str) -> Any:
    fields = builder.bitcast(value, context.get_value_type(kind.target).as_pointer())
    return builder.load(cgutils.gep_inbounds(builder, fields, 0, kind.target.fields.index(name)))


@intrinsic
def lightened(typing_context: Any, kind: Any) -> Any:
    """An array as a span, and a named tuple as a reference that lasts until the caller returns."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _convert(context, builder, kind, values[0])

    return _lighter(kind)(kind), emit


def _lighter(kind: Any) -> Any:
    if isinstance(kind, types.Array) and kind.layout == "C":
        return Span(kind.dtype, kind.ndim)
    if isinstance(kind, types.BaseNamedTuple):
        return _Reference(types.NamedTuple(list(map(_lighter, kind)), kind.instance_class))
    return kind


def _convert(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if (wanted := _lighter(kind)) == kind:
        return value
    if isinstance(wanted, Span):
        return span_of(context, builder, wanted, *parts_of(context, builder, kind, value))
    fields = cgutils.alloca_once(builder, context.get_value_type(wanted.target))
    for at, own in enumerate(kind):
        field = _convert(context, builder, own, builder.extract_value(value, at))
        builder.store(field, cgutils.gep_inbounds(builder, fields, 0, at))
    return builder.bitcast(fields, cgutils.voidptr_t)
