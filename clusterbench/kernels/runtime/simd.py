"""Vectors of `LANES` floats for kernels, in generic LLVM that compiles for any processor.

A vector is a value, like a float: it has `+`, `-`, `*`, `abs` and the functions below, and takes
its type from the array or scalar that it came from. Offsets count elements from the start of a
C-ordered array of any shape, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from clusterbench.kernels.runtime.jit import intrinsic, jit

# The same on every machine, so that sums over lanes are too.
LANES = 16

_INT32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any, lanes: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [offset])
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
    return builder.bitcast(first, vector.as_pointer())


def shuffle(builder: Any, left: Any, right: Any, lanes: Any) -> Any:
    picks = list(lanes)
    return builder.shuffle_vector(left, right, ir.VectorType(_INT32, len(picks))(picks))


def broadcast(builder: Any, scalar: Any) -> Any:
    blank = ir.VectorType(scalar.type, LANES)(ir.Undefined)
    return shuffle(builder, builder.insert_element(blank, scalar, _INT32(0)), blank, [0] * LANES)


def llvm_function(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        kind = vectors[0].type
        signature = ir.FunctionType(kind, [kind] * len(vectors))
        full_name = f"llvm.{name}.v{LANES}{kind.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(function, vectors)

    return emit


def _pick(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _lanewise(function: Any, arity: int, emit: Callable[..., Any]) -> Any:
    """Teach numba that `function` of `arity` vectors of one type is `emit(builder, *vectors)`."""

    def result(*kinds: Any) -> Any:
        return kinds[0] if isinstance(kinds[0], Vector) and len(set(kinds)) == 1 else None

    typers: dict[int, Any] = {
        1: lambda a: result(a),
        2: lambda a, b: result(a, b),
        3: lambda a, b, c: result(a, b, c),
        4: lambda a, b, c, d: result(a, b, c, d),
    }
    type_callable(function)(lambda context: typers[arity])
    lower_builtin(function, *[Vector] * arity)(lambda _, builder, __, args: emit(builder, *args))
    return function


def _operation(name: str, arity: int, emit: Callable[..., Any]) -> Any:
    def function(*vectors: Any) -> Any:
        raise TypeError(f"{name} works only inside a kernel")

    function.__name__ = name
    return _lanewise(function, arity, emit)


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = args[0]
        while half := vector.type.count // 2:
            low = shuffle(builder, vector, vector, range(half))
            vector = combine(builder, low, shuffle(builder, vector, vector, range(half, 2 * half)))
        return builder.extract_element(vector, _INT32(0))

    return intrinsic(lambda typing, vector: (vector.dtype(vector), emit))


for _operators, _emit in [
    ((operator.add, operator.iadd), ir.IRBuilder.fadd),
    ((operator.sub, operator.isub), ir.IRBuilder.fsub),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
]:
    for _operator in _operators:
        _lanewise(_operator, 2, _emit)
_lanewise(abs, 1, llvm_function("fabs"))

sqrt = _operation("sqrt", 1, llvm_function("sqrt"))
minimum = _operation("minimum", 2, _pick("<"))
maximum = _operation("maximum", 2, _pick(">"))
# multiply_add(a, b, c) is a * b + c, fused where the processor can.
multiply_add = _operation("multiply_add", 3, llvm_function("fmuladd"))
# where_less(a, b, yes, no) is `yes` in the lanes where a < b, and `no` in the others.
where_less = _operation(
    "where_less",
    4,
    lambda builder, a, b, yes, no: builder.select(builder.fcmp_ordered("<", a, b), yes, no),
)
where_equal = _operation(
    "where_equal",
    4,
    lambda builder, a, b, yes, no: builder.select(builder.fcmp_ordered("==", a, b), yes, no),
)
lane_sum = _reduction(ir.IRBuilder.fadd)
lane_min = _reduction(_pick("<"))
lane_max = _reduction(_pick(">"))


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    """A float in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return broadcast(builder, args[0])

    return (Vector(value)(value), emit) if isinstance(value, types.Float) else None


@intrinsic
def cast(typing: Any, vector: Any, dtype: Any) -> Any:
    """A vector as `np.float32` or `np.float64`."""
    result = Vector(dtype.instance_type)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convert = builder.fpext if result.dtype > vector.dtype else builder.fptrunc
        return convert(args[0], context.get_value_type(result))

    return result(vector, dtype), emit


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args[0], args[1], LANES), align=1)

    return Vector(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], LANES), align=1)

    return types.void(array, types.intp, Vector(array.dtype)), emit


@intrinsic
def lanes_less(typing: Any, a: Any, b: Any) -> Any:
    """An integer with a bit set for each lane where a < b."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<", *args), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, a), emit


@intrinsic
def lowest_lane(typing: Any, bits: Any) -> Any:
    """The lowest set bit of a non-zero `lanes_less`; `bits &= bits - 1` then clears it."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(
        args[0], cgutils.true_bit
    )


def column_loader(width: int) -> Any:
    """Make `load_columns(table, rows, column)`: `width` vectors, whose lanes are the first `LANES`
    of `rows`, from the columns of a 2-D `table` that start at `column`.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        table, rows, _ = signature.args
        shape = context.make_array(table)(context, builder, args[0]).shape
        indices = context.make_array(rows)(context, builder, args[1]).data
        pieces = []
        for lane in range(LANES):
            row = builder.load(builder.gep(indices, [_INT32(lane)]))
            row = context.cast(builder, row, rows.dtype, types.intp)
            offset = builder.add(builder.mul(row, builder.extract_value(shape, 1)), args[2])
            address = _address(context, builder, table, args[0], offset, width)
            pieces.append(builder.load(address, align=1))
        while len(pieces) > 1:
            both = range(2 * pieces[0].type.count)
            pairs = zip(pieces[::2], pieces[1::2], strict=True)
            pieces = [shuffle(builder, left, right, both) for left, right in pairs]
        # Each step splits every vector into its even and its odd columns.
        while len(pieces) < width:
            size = pieces[0].type.count
            pieces = [shuffle(builder, v, v, range(odd, size, 2)) for odd in (0, 1) for v in pieces]
        return context.make_tuple(builder, signature.return_type, pieces)

    def load_columns(typing: Any, table: Any, rows: Any, column: Any) -> Any:
        return types.UniTuple(Vector(table.dtype), width)(table, rows, types.intp), emit

    return intrinsic(load_columns)


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Start to bring an element into the cache. Any offset is safe."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, array, args[0], args[1], 1)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = _INT32(0), _INT32(3), _INT32(1)
        address = builder.bitcast(address, cgutils.voidptr_t)
        builder.call(function, [address, for_reading, keep_close, is_data])

    return types.void(array, types.intp), emit


@jit
def empty_vectors(count: int) -> np.ndarray:
    """Flat room for `count` float64 vectors, none of which straddles a cache line needlessly."""
    room = np.empty(count * LANES + 8)
    skip = -np.int64(room.ctypes.data) // 8 % 8
    return room[skip : skip + count * LANES]
