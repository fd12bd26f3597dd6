"""A vector of LANES floats that a kernel keeps in registers, with + − * / and a few functions.

numba's loop vectoriser would store a sum after every neighbour, so the type is spelled out for
LLVM. numba's cache does not watch this file: after a change here, delete `__pycache__`.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

LANES = 16

# Its annotations count the typing context, which callers do not pass.
intrinsic: Any = extending.intrinsic


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)
_INTS = ir.VectorType(_INT, LANES)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _operator(function: Any, instruction: str) -> None:
    type_callable(function)(lambda _: lambda a, b: _lanes if a == b == _lanes else None)
    lower_builtin(function, _Lanes, _Lanes)(
        lambda _, builder, __, values: getattr(builder, instruction)(*values, flags=["contract"])
    )


_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    start = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [offset]), _FLOATS.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_FLOATS(None), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The same number in every lane."""
    return _lanes(types.float32), lambda _, builder, __, values: _spread(builder, values[0])


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """array[offset : offset + LANES]"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4, typ=_FLOATS)

    return _lanes(array, offset), build


@intrinsic
def store(_: Any, lanes: Any, array: Any, offset: Any) -> Any:
    """array[offset : offset + LANES] = lanes"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[0], _address(context, builder, array, *values[1:]), align=4)

    return types.none(lanes, array, offset), build


@intrinsic
def add_scaled(_: Any, total: Any, scale: Any, array: Any, offset: Any) -> Any:
    """total + scale * array[offset : offset + LANES]"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        row = builder.load(_address(context, builder, array, *values[2:]), align=4, typ=_FLOATS)
        scaled = builder.fmul(_spread(builder, values[1]), row, flags=["contract"])
        return builder.fadd(values[0], scaled, flags=["contract"])

    return _lanes(total, scale, array, offset), build


@intrinsic
def where_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if a > b, and `otherwise` if not or if either is NaN."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return _lanes(a, b, then, otherwise), build


@intrinsic
def lane_numbers(_: Any) -> Any:
    return _lanes(), lambda *_: _FLOATS([float(lane) for lane in range(LANES)])


@intrinsic
def summed(_: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, half = values[0], LANES
        while half := half // 2:
            ends = (ir.VectorType(_INT, half)(list(range(n, n + half))) for n in (0, half))
            vector = builder.fadd(*(builder.shuffle_vector(vector, vector, end) for end in ends))
        return builder.extract_element(vector, _INT(0))

    return types.float32(lanes), build


@intrinsic
def _power_of_two(_: Any, shifted: Any) -> Any:
    """2ⁿ, from a float whose last bits hold n + 127."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.shl(builder.bitcast(values[0], _INTS), _INTS([23] * LANES))
        return builder.bitcast(bits, _FLOATS)

    return _lanes(shifted), build


@register_jitable
def exp(x: Any) -> Any:
    """eˣ for x ≤ 0, as 2ⁿ eʳ with |r| ≤ ln(2) / 2, and Taylor's series for eʳ."""
    shift = spread(1.5 * 2**23 + 127)  # A sum this large is rounded to a whole number.
    shifted = x * spread(1.4426950408889634) + shift
    n = shifted - shift
    r = x - n * spread(0.693359375) + n * spread(2.12194440e-4)  # ln(2), in two parts
    series = spread(1 / 5040)
    for coefficient in (1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * r + spread(coefficient)
    return where_greater(spread(-87), x, spread(0), series * _power_of_two(shifted))
