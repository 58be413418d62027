"""Vectors of 16-bit integers, which multiply twice as fast as float32, in generic LLVM.

A *word* is two of them side by side. Words are kept in float32 arrays, so that `simd` and `blocks`
can move them about; nothing else is done to them as floats.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from clusterbench.kernels.runtime.cache import target_features
from clusterbench.kernels.runtime.jit import intrinsic
from clusterbench.kernels.runtime.simd import LANES, Vector, broadcast, llvm_function, shuffle

# As many sums as stay in registers. Without AVX-512, each takes two or more.
GROUP = 8 if "+avx512bw" in target_features() else 4

_INT16, _INT32 = ir.IntType(16), ir.IntType(32)
_SUMS = ir.VectorType(_INT32, LANES)


@intrinsic
def store_rounded(typing: Any, words: Any, offset: Any, vector: Any) -> Any:
    """Round a vector to 16-bit integers, and store them. The offset counts those, not words."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        first = context.make_array(words)(context, builder, args[0]).data
        first = builder.gep(builder.bitcast(first, _INT16.as_pointer()), [args[1]])
        whole = builder.fptosi(llvm_function("rint")(builder, args[2]), _SUMS)
        short = builder.trunc(whole, ir.VectorType(_INT16, LANES))
        builder.store(short, builder.bitcast(first, short.type.as_pointer()), align=1)

    return types.void(words, types.intp, vector), emit


@intrinsic
def dot_products(typing: Any, block: Any, table: Any, rows: Any) -> Any:
    """A block of words times the first `GROUP` of `rows` in a table: so many float64 vectors.

    They are exact, if they fit in 32 bits. The last row is repeated if need be.
    """

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = context.make_array(block)(context, builder, args[0]).data
        cells = context.make_array(table)(context, builder, args[1])
        listed = context.make_array(rows)(context, builder, args[2])
        width, starts = builder.extract_value(cells.shape, 1), []
        last = builder.sub(listed.nitems, width.type(1))
        for place in map(width.type, range(GROUP)):
            place = builder.select(builder.icmp_signed("<", place, last), place, last)
            row = builder.load(builder.gep(listed.data, [place]))
            row = context.cast(builder, row, rows.dtype, types.intp)
            starts.append(builder.gep(cells.data, [builder.mul(row, width)]))
        totals = [cgutils.alloca_once_value(builder, _SUMS(None)) for _ in range(GROUP)]
        with cgutils.for_range(builder, width) as loop:
            address = builder.gep(builder.bitcast(lanes, _SUMS.as_pointer()), [loop.index])
            words = builder.load(address, align=1)
            for start, total in zip(starts, totals, strict=True):
                address = builder.gep(start, [loop.index])
                word = builder.load(builder.bitcast(address, _INT32.as_pointer()))
                products = _multiply(builder, words, broadcast(builder, word))
                builder.store(builder.add(builder.load(total), products), total)
        floats = ir.VectorType(ir.DoubleType(), LANES)
        results = [builder.sitofp(builder.load(total), floats) for total in totals]
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(Vector(types.float64), GROUP)(block, table, rows), emit


def _multiply(builder: Any, *vectors: Any) -> Any:
    """Low half times low half plus high times high. LLVM makes this one instruction on x86."""
    halves, widened = ir.VectorType(_INT16, 2 * LANES), ir.VectorType(_INT32, 2 * LANES)
    products = builder.mul(*(builder.sext(builder.bitcast(v, halves), widened) for v in vectors))
    return builder.add(
        *(shuffle(builder, products, products, range(odd, 2 * LANES, 2)) for odd in (0, 1))
    )
