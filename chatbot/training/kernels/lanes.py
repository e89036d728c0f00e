"""Sixteen floats as one numba value, and a small matrix product on them.

BLAS spends longer packing matrices this small than multiplying them. LLVM maps the vector type onto whatever the
processor has: AVX-512, AVX2 or NEON. Indexes count elements from the start of a C-contiguous float32 array.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 16
GROUP = 8  # Rows of a product that are summed at once, each in a register of its own.
F = np.float32  # A bare constant would widen the arithmetic around it to float64.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INT = ir.IntType(32)

kernel = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
inlined = njit(cache=True, nogil=True, fastmath=True, error_model="numpy", forceinline=True)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = LanesType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, LANES)(None))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return _lanes(array, index), emit


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return types.void(array, index, value), emit


@intrinsic
def repeat(_: Any, array: Any, index: Any) -> Any:
    """One element of the array in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(builder, builder.load(_address(context, builder, signature, arguments)))

    return _lanes(array, index), emit


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(builder, context.cast(builder, arguments[0], signature.args[0], types.float32))

    return _lanes(value), emit


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        return builder.call(
            cgutils.get_or_insert_function(builder.module, shape, f"llvm.fmuladd.v{LANES}f32"), arguments
        )

    return _lanes(a, b, c), emit


@intrinsic
def total(_: Any, value: Any) -> Any:
    """The sum of the lanes, in any order."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(function, [ir.FloatType()(0), arguments[0]], fastmath=("reassoc",))

    return types.float32(value), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_writing, locality, is_data = _INT(1), _INT(2), _INT(1)
        builder.call(function, [address, for_writing, locality, is_data])

    return types.void(array, index), emit


@inlined
def sigmoid(x: np.float32) -> np.float32:
    """A Padé approximation, within 1e-4, so that the loop around it vectorises."""
    half = min(max(x * F(0.5), F(-4.9)), F(4.9))
    square = half * half
    top = half * (F(135135) + square * (F(17325) + square * (F(378) + square)))
    bottom = F(135135) + square * (F(62370) + square * (F(3150) + square * F(28)))
    return F(0.5) + F(0.5) * top / bottom


@inlined
def add_scaled(table: np.ndarray, index: int, scale: Any, value: Any) -> None:
    store(table, index, multiply_add(scale, value, load(table, index)))


@inlined
def add_product(
    table: np.ndarray, ids: np.ndarray, rates: np.ndarray, left: np.ndarray, across: int, along: int, right: np.ndarray
) -> None:
    """table[ids[i]] += rates[ids[i]] * sum over k of left.flat[i * across + k * along] * right[k].

    `ids` has a multiple of GROUP entries, and rows a multiple of LANES.
    """
    depth, width = right.shape
    for i in range(0, len(ids), GROUP):
        for lane in range(0, width, LANES):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = spread(0.0)
            for k in range(depth):
                row = load(right, k * width + lane)
                at = i * across + k * along
                s0 = multiply_add(repeat(left, at), row, s0)
                s1 = multiply_add(repeat(left, at + across), row, s1)
                s2 = multiply_add(repeat(left, at + 2 * across), row, s2)
                s3 = multiply_add(repeat(left, at + 3 * across), row, s3)
                s4 = multiply_add(repeat(left, at + 4 * across), row, s4)
                s5 = multiply_add(repeat(left, at + 5 * across), row, s5)
                s6 = multiply_add(repeat(left, at + 6 * across), row, s6)
                s7 = multiply_add(repeat(left, at + 7 * across), row, s7)
            add_scaled(table, ids[i] * width + lane, repeat(rates, ids[i]), s0)
            add_scaled(table, ids[i + 1] * width + lane, repeat(rates, ids[i + 1]), s1)
            add_scaled(table, ids[i + 2] * width + lane, repeat(rates, ids[i + 2]), s2)
            add_scaled(table, ids[i + 3] * width + lane, repeat(rates, ids[i + 3]), s3)
            add_scaled(table, ids[i + 4] * width + lane, repeat(rates, ids[i + 4]), s4)
            add_scaled(table, ids[i + 5] * width + lane, repeat(rates, ids[i + 5]), s5)
            add_scaled(table, ids[i + 6] * width + lane, repeat(rates, ids[i + 6]), s6)
            add_scaled(table, ids[i + 7] * width + lane, repeat(rates, ids[i + 7]), s7)


@inlined
def gather(table: np.ndarray, ids: np.ndarray, out: np.ndarray) -> None:
    width = table.shape[1]
    for i in range(len(ids)):
        for lane in range(0, width, LANES):
            store(out, i * width + lane, load(table, ids[i] * width + lane))


@inlined
def fetch_ahead(table: np.ndarray, row: int) -> None:
    for lane in range(0, table.shape[1], LANES):
        prefetch(table, row * table.shape[1] + lane)


@kernel
def aligned_zeros(rows: int, width: int) -> np.ndarray:
    """Rows that start on a cache line; one that straddles two costs twice as much to load."""
    spare = np.zeros(rows * width + LANES, np.float32)
    skip = (LANES - (spare.ctypes.data // 4) % LANES) % LANES
    return spare[int(skip) : int(skip) + rows * width].reshape(rows, width)
