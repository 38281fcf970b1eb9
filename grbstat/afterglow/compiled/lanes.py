"""Eight numbers as one value in compiled code, and raw pointers to read them through.

Loops as short as those of a small Cholesky factorisation defeat the automatic vectoriser. With
this type they are written as vector arithmetic, which LLVM maps to the registers that the
processor has. Nothing here checks a bound: callers own their memory layout. Lanes have the
precision of the memory that they come from, and plain numbers take that of the lanes.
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

#: In signatures of compiled functions: eight numbers, and the address of one.
Lanes = Any
Pointer = Any

_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


_DOUBLES, _SINGLES = _LanesType(types.float64), _LanesType(types.float32)


def _vector(kind: Any) -> Any:
    return ir.VectorType(ir.DoubleType() if kind == _DOUBLES else ir.FloatType(), WIDTH)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _vector(kind))


def _common(*kinds: Any) -> Any:
    """Return the one kind of lanes among these types, or None."""
    found = {kind for kind in kinds if isinstance(kind, _LanesType)}
    return found.pop() if len(found) == 1 else None


def _spread(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    """Return a number in every lane, or lanes as they are."""
    if kind == wanted:
        return value
    value = context.cast(builder, value, kind, wanted.dtype)
    first = builder.insert_element(_vector(wanted)(ir.Undefined), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))


def _all_spread(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    pairs = zip(arguments, signature.args, strict=True)
    return [_spread(context, builder, *pair, signature.return_type) for pair in pairs]


def _define(function: Any, emit: Any) -> None:
    """Let a function of two arguments take lanes for either or both."""

    @type_callable(function)
    def infer(context: Any) -> Any:
        return lambda left, right: _common(left, right)

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *_all_spread(context, builder, signature, arguments))

    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(function, *kinds)(lower)


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


def _call(builder: Any, name: str, value: Any) -> Any:
    """Call one of LLVM's functions of one argument, on a double or on lanes."""
    is_lanes = isinstance(value.type, ir.VectorType)
    suffix = f"v{WIDTH}{value.type.element.intrinsic_name}" if is_lanes else "f64"
    kind = ir.FunctionType(value.type, [value.type])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}")
    return builder.call(function, [value])


def _unary(name: str) -> Any:
    @intrinsic
    def function(typing_context: Any, x: Any) -> Any:
        return x(x), lambda context, builder, signature, values: _call(builder, name, values[0])

    return function


#: Functions of lanes.
sqrt, floor = _unary("sqrt"), _unary("floor")


@intrinsic
def split_power(typing_context: Any, x: Any) -> Any:
    """Return (f, 2**n) for x = n + f with |f| ≤ ½, within ±1022, or ±126 in single precision."""
    bits, digits, bias = (32, 23, 127.0) if x == _SINGLES else (64, 52, 1023.0)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (value,) = arguments
        integer = ir.VectorType(ir.IntType(bits), WIDTH) if _common(x) else ir.IntType(bits)
        whole = _call(builder, "rint", value)
        # An integer added to 2**52 lands in the low bits, with no float-to-integer instruction.
        biased = builder.bitcast(builder.fadd(whole, value.type(2.0**digits + bias)), integer)
        power = builder.bitcast(builder.shl(biased, integer(digits)), value.type)
        return context.make_tuple(
            builder, signature.return_type, [builder.fsub(value, whole), power]
        )

    return types.UniTuple(x, 2)(x), generate


@intrinsic
def split_exponent(typing_context: Any, x: Any) -> Any:
    """Return (m, n) for x = m 2**n with √½ ≤ m < √2, for positive lanes in single precision."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integer, vector = ir.VectorType(_INDEX, WIDTH), _vector(_SINGLES)
        bits = builder.bitcast(arguments[0], integer)
        n = builder.ashr(builder.sub(bits, integer(0x3F3504F3)), integer(23))
        m = builder.bitcast(builder.sub(bits, builder.shl(n, integer(23))), vector)
        return context.make_tuple(builder, signature.return_type, [m, builder.sitofp(n, vector)])

    return types.UniTuple(_SINGLES, 2)(_SINGLES), generate


@intrinsic
def where_positive(typing_context: Any, test: Any, yes: Any, no: Any) -> Any:
    """Return `yes` in the lanes where `test` is positive, and `no` in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, *choices = _all_spread(context, builder, signature, arguments)
        return builder.select(builder.fcmp_ordered(">", value, value.type(0.0)), *choices)

    return _common(test, yes, no)(test, yes, no), generate


@intrinsic
def lane(typing_context: Any, lanes: Any, index: Any) -> Any:
    """Return one of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return lanes.dtype(lanes, types.intp), generate


@intrinsic
def total(typing_context: Any, lanes: Any) -> Any:
    """Return the sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        terms = [builder.extract_element(arguments[0], _INDEX(i)) for i in range(WIDTH)]
        while len(terms) > 1:
            terms = [builder.fadd(*terms[i : i + 2]) for i in range(0, len(terms), 2)]
        return terms[0]

    return lanes.dtype(lanes), generate


def _address(context: Any, builder: Any, memory: Any, kind: Any, offset: Any) -> Any:
    if isinstance(kind, types.Array):
        memory = context.make_array(kind)(context, builder, memory).data
    return builder.gep(memory, [offset], inbounds=True)


@intrinsic
def at(typing_context: Any, memory: Any, offset: Any) -> Any:
    """Return the address `offset` numbers into a contiguous array, or past a pointer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _address(context, builder, arguments[0], memory, arguments[1])

    return types.CPointer(memory.dtype)(memory, types.intp), generate


@intrinsic
def load(typing_context: Any, memory: Any, offset: Any) -> Any:
    """Return the eight numbers that start at `offset`."""
    kind = _LanesType(memory.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, arguments[0], memory, arguments[1])
        address = builder.bitcast(address, _vector(kind).as_pointer())
        return builder.load(address, align=kind.dtype.bitwidth // 8)

    return kind(memory, types.intp), generate


@intrinsic
def pick(typing_context: Any, memory: Any, offsets: Any) -> Any:
    """Return the numbers at eight `offsets`: whole numbers in lanes, or the multiples of one."""
    kind = _LanesType(memory.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start, places = arguments
        if _common(offsets):
            places = builder.fptosi(places, ir.VectorType(_INDEX, WIDTH))
            each = [builder.extract_element(places, _INDEX(i)) for i in range(WIDTH)]
        else:
            each = [builder.mul(places, places.type(i)) for i in range(WIDTH)]
        lanes = _vector(kind)(ir.Undefined)
        for i, offset in enumerate(each):
            value = builder.load(_address(context, builder, start, memory, offset))
            lanes = builder.insert_element(lanes, value, _INDEX(i))
        return lanes

    return kind(memory, _common(offsets) or types.intp), generate


@intrinsic
def store(typing_context: Any, memory: Any, offset: Any, lanes: Any) -> Any:
    """Write lanes, or eight copies of a number, from `offset` on."""
    kind = _LanesType(memory.dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, arguments[0], memory, arguments[1])
        value = _spread(context, builder, arguments[2], lanes, kind)
        address = builder.bitcast(address, value.type.as_pointer())
        builder.store(value, address, align=kind.dtype.bitwidth // 8)

    return types.void(memory, types.intp, lanes), generate


@intrinsic
def scratch_tile(typing_context: Any) -> Any:
    """Return 8 × 8 doubles on the stack, which the compiler may keep in registers."""
    pointer = types.CPointer(types.float64)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        memory = cgutils.alloca_once(builder, _vector(_DOUBLES), size=WIDTH)
        return builder.bitcast(memory, context.get_value_type(pointer))

    return pointer(), generate
