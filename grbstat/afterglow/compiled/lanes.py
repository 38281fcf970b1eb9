"""Eight doubles as one value in compiled code, and raw pointers to read them through.

Loops as short as those of a small Cholesky factorisation defeat the automatic vectoriser. With
this type they are written as vector arithmetic, which LLVM maps to the registers that the
processor has. Nothing here checks a bound: callers own their memory layout.
"""

from __future__ import annotations

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

WIDTH = 8

# numba's own annotations count the typing context as an argument of the call.
intrinsic: Any = extending.intrinsic

#: In signatures of compiled functions: eight doubles, and the address of a double.
Lanes = Any
Pointer = Any

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_POINTER = types.CPointer(types.float64)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Return a number in every lane, or lanes as they are."""
    if kind == _LANES:
        return value
    value = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(function: Any, emit: Any) -> None:
    """Let a function of two arguments take lanes for either or both."""

    @type_callable(function)
    def infer(context: Any) -> Any:
        return lambda left, right: _LANES if _LANES in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair) for pair in pairs))

    for kinds in ((_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)):
        lower_builtin(function, *kinds)(lower)


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic
def split_power(typing_context: Any, x: Any) -> Any:
    """Return (f, 2**n) for x = n + f with |f| ≤ ½. x is a double or lanes, within ±1022."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        integer = ir.VectorType(ir.IntType(64), WIDTH) if x == _LANES else ir.IntType(64)
        name = f"llvm.rint.v{WIDTH}f64" if x == _LANES else "llvm.rint.f64"
        rounding = ir.FunctionType(value.type, [value.type])
        whole = builder.call(
            cgutils.get_or_insert_function(builder.module, rounding, name), [value]
        )
        # An integer added to 2**52 lands in the low bits, with no float-to-integer instruction.
        biased = builder.bitcast(builder.fadd(whole, value.type(2.0**52 + 1023.0)), integer)
        power = builder.bitcast(builder.shl(biased, integer(52)), value.type)
        return context.make_tuple(
            builder, signature.return_type, [builder.fsub(value, whole), power]
        )

    return types.UniTuple(x, 2)(x), generate


@intrinsic
def where_positive(typing_context: Any, test: Any, yes: Any, no: Any) -> Any:
    """Return `yes` in the lanes where `test` is positive, and `no` in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        value, *choices = (_spread(context, builder, *pair) for pair in pairs)
        return builder.select(builder.fcmp_ordered(">", value, _VECTOR(0.0)), *choices)

    return _LANES(test, yes, no), generate


@intrinsic
def total(typing_context: Any, lanes: Any) -> Any:
    """Return the sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [builder.extract_element(arguments[0], ir.IntType(32)(i)) for i in range(WIDTH)]
        while len(terms) > 1:
            terms = [builder.fadd(*terms[i : i + 2]) for i in range(0, len(terms), 2)]
        return terms[0]

    return types.float64(lanes), generate


def _address(context: Any, builder: Any, memory: Any, kind: Any, offset: Any) -> Any:
    if isinstance(kind, types.Array):
        memory = context.make_array(kind)(context, builder, memory).data
    return builder.gep(memory, [offset], inbounds=True)


@intrinsic
def at(typing_context: Any, memory: Any, offset: Any) -> Any:
    """Return the address `offset` doubles into a contiguous array, or past a pointer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _address(context, builder, arguments[0], memory, arguments[1])

    return _POINTER(memory, types.intp), generate


@intrinsic
def load(typing_context: Any, memory: Any, offset: Any) -> Any:
    """Return the eight doubles that start at `offset`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, arguments[0], memory, arguments[1])
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=8)

    return _LANES(memory, types.intp), generate


@intrinsic
def store(typing_context: Any, memory: Any, offset: Any, lanes: Any) -> Any:
    """Write lanes, or eight copies of a number, from `offset` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, arguments[0], memory, arguments[1])
        value = _spread(context, builder, arguments[2], lanes)
        builder.store(value, builder.bitcast(address, _VECTOR.as_pointer()), align=8)

    return types.void(memory, types.intp, lanes), generate


@intrinsic
def scratch_tile(typing_context: Any) -> Any:
    """Return 8 × 8 doubles on the stack, which the compiler may keep in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        memory = cgutils.alloca_once(builder, _VECTOR, size=WIDTH)
        return builder.bitcast(memory, context.get_value_type(_POINTER))

    return _POINTER(), generate
