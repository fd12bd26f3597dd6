"""Short vectors of floats that a kernel keeps in registers, with + − * / and a few functions.

numba's loop vectoriser would store a sum after every neighbour, so the type is spelled out for
LLVM. A plain number beside a vector stands in every lane. numba's cache does not watch this file:
after a change here, delete `__pycache__`.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

LANES = 16
FEW = 8
"""Attention works in vectors of so few lanes, as it usually has 8 heads of 8 units."""

# Its annotations count the typing context, which callers do not pass.
intrinsic: Any = extending.intrinsic
_INT = ir.IntType(32)


class _Lanes(types.Type):
    def __init__(self, count: int) -> None:
        super().__init__(f"{count} lanes")
        self.count = count

    def of(self, element: Any) -> Any:
        return ir.VectorType(element, self.count)


register_model(_Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, kind.of(ir.FloatType()))
)


def _common(*kinds: Any) -> Any:
    """The one kind of vector among some vectors and numbers, or None."""
    vectors = {kind for kind in kinds if not isinstance(kind, types.Number)}
    return next(iter(vectors)) if [type(kind) for kind in vectors] == [_Lanes] else None


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments, with each number repeated in the lanes of the result."""
    lanes = signature.return_type

    def spread_out(number: Any, kind: Any) -> Any:
        number = context.cast(builder, number, kind, types.float32)
        first = builder.insert_element(lanes.of(number.type)(None), number, _INT(0))
        return builder.shuffle_vector(first, first, lanes.of(_INT)(None))

    pairs = zip(values, signature.args, strict=True)
    return [value if kind == lanes else spread_out(value, kind) for value, kind in pairs]


def _operator(function: Any, instruction: str) -> None:
    def build(context: Any, builder: Any, *call: Any) -> Any:
        return getattr(builder, instruction)(*_vectors(context, builder, *call), flags=["contract"])

    type_callable(function)(lambda _: lambda a, b: _common(a, b))
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(function, *kinds)(build)


_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")
_operator(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, floats: Any, kind: Any, array: Any, offset: Any) -> Any:
    start = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [offset]), floats.as_pointer())


def constructors(count: int) -> tuple[Any, Any, Any]:
    """The three ways to make a vector of `count` lanes."""
    lanes = _Lanes(count)
    floats = lanes.of(ir.FloatType())

    @intrinsic
    def broadcast(_: Any, number: Any) -> Any:
        """The same number in every lane."""
        return lanes(types.float32), lambda *call: _vectors(*call)[0]

    @intrinsic
    def load(_: Any, array: Any, offset: Any) -> Any:
        """array[offset : offset + count]"""

        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _address(context, builder, floats, array, *values)
            return builder.load(address, align=4, typ=floats)

        return lanes(array, offset), build

    @intrinsic
    def lane_numbers(_: Any) -> Any:
        return lanes(), lambda *_: floats([float(lane) for lane in range(count)])

    return broadcast, load, lane_numbers


broadcast, load, _ = constructors(LANES)


@intrinsic
def store(_: Any, lanes: Any, array: Any, offset: Any) -> Any:
    """array[offset : offset + the number of lanes] = lanes"""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, values[0].type, array, *values[1:])
        builder.store(values[0], address, align=4)

    return types.none(lanes, array, offset), build


@intrinsic
def where_greater(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """In each lane, `then` if a > b, and `otherwise` if not or if either is NaN."""

    def build(context: Any, builder: Any, *call: Any) -> Any:
        first, second, *choices = _vectors(context, builder, *call)
        return builder.select(builder.fcmp_ordered(">", first, second), *choices)

    return _common(a, b, then, otherwise)(a, b, then, otherwise), build


@intrinsic
def folded(_: Any, a: Any, b: Any) -> Any:
    """a₀ + a₁, a₂ + a₃ ..., and then b₀ + b₁, b₂ + b₃ ..."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = (a.of(_INT)(list(range(first, 2 * a.count, 2))) for first in (0, 1))
        return builder.fadd(*(builder.shuffle_vector(*values, each) for each in places))

    return a(a, b), build


@intrinsic
def _power_of_two(_: Any, shifted: Any) -> Any:
    """2ⁿ, from a float whose last bits hold n + 127."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        ints = shifted.of(_INT)
        bits = builder.shl(builder.bitcast(values[0], ints), ints([23] * shifted.count))
        return builder.bitcast(bits, values[0].type)

    return shifted(shifted), build


@register_jitable
def exp(x: Any) -> Any:
    """eˣ for x ≤ 0, as 2ⁿ eʳ with |r| ≤ ln(2) / 2, and Taylor's series for eʳ."""
    shift = 1.5 * 2**23 + 127  # A sum this large is rounded to a whole number.
    shifted = x * 1.4426950408889634 + shift
    n = shifted - shift
    r = x - n * 0.693359375 + n * 2.12194440e-4  # ln(2), in two parts
    series = r * (1 / 5040) + 1 / 720
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        series = series * r + coefficient
    return where_greater(-87, x, 0, series * _power_of_two(shifted))
