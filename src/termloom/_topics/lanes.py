"""Eight-wide float arithmetic that LLVM lowers to any processor's vectors.

Spelling it out fixes the order of the additions, and spares short rows the overhead of an automatic loop.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from termloom._jit import intrinsic

LANES = 8
_LINES = 128  # bytes; processors fetch cache lines in pairs
_INT = ir.IntType(32)
_VECTOR, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT, LANES)


def aligned_zeros(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """An array in cache lines of its own, so that no vector straddles two and no other array's writes evict it."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + 2 * _LINES, np.uint8)
    return room[-room.ctypes.data % _LINES :][:size].view(dtype).reshape(shape)


def _start(context: Any, builder: Any, kind: Any, array: Any, row: Any = None) -> Any:
    """A pointer to the vectors of a C-ordered array, or of one of its rows."""
    fields = context.make_array(kind)(context, builder, array)
    data = (
        fields.data
        if row is None
        else builder.gep(fields.data, [builder.mul(row, builder.extract_value(fields.shape, 1))])
    )
    return builder.bitcast(data, _VECTOR.as_pointer())


def _blocks(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    width = builder.extract_value(context.make_array(kind)(context, builder, array).shape, kind.ndim - 1)
    return builder.udiv(width, width.type(LANES))


def _load(builder: Any, start: Any, index: Any) -> Any:
    return builder.load(builder.gep(start, [index]), align=4)


def _spread(builder: Any, value: Any) -> Any:
    """A vector with one value in every lane."""
    kind = ir.VectorType(value.type, LANES)
    first = builder.insert_element(ir.Constant(kind, None), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _sum_of_lanes(builder: Any, vector: Any, add: Any) -> Any:
    for half in (4, 2, 1):
        vector = add(vector, builder.shuffle_vector(vector, vector, _INTS([lane ^ half for lane in range(LANES)])))
    return builder.extract_element(vector, _INT(0))


def _shifted(builder: Any, vector: Any, steps: int) -> Any:
    """Each lane takes the value of the one `steps` before it, or zero."""
    order = [lane - steps if lane >= steps else LANES for lane in range(LANES)]
    return builder.shuffle_vector(vector, _VECTOR(None), _INTS(order))


@intrinsic
def dot(_: Any, matrix: Any, row: Any, vector: Any) -> Any:
    """The dot product of `matrix[row]` and `vector`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left = _start(context, builder, matrix, arguments[0], arguments[1])
        right = _start(context, builder, vector, arguments[2])
        total = cgutils.alloca_once_value(builder, _VECTOR(None))
        with cgutils.for_range(builder, _blocks(context, builder, vector, arguments[2])) as loop:
            product = builder.fmul(_load(builder, left, loop.index), _load(builder, right, loop.index))
            builder.store(builder.fadd(builder.load(total), product), total)
        return _sum_of_lanes(builder, builder.load(total), builder.fadd)

    return types.float32(matrix, types.intp, vector), generate


@intrinsic
def passed_by(_: Any, draw: Any, matrix: Any, row: Any, vector: Any, skipped: Any, sums: Any) -> Any:
    """How many of the running sums of `matrix[row] * vector` are below `draw`. The `skipped` column adds nothing.

    They run lane by lane: over columns 0, 8, 16 and so on, and then 1, 9, 17. `sums` is room for a row.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left = _start(context, builder, matrix, arguments[1], arguments[2])
        right, room = _start(context, builder, vector, arguments[3]), _start(context, builder, sums, arguments[5])
        blocks, left_out = _blocks(context, builder, vector, arguments[3]), _spread(builder, arguments[4])

        within_lanes = cgutils.alloca_once_value(builder, _VECTOR(None))
        columns = cgutils.alloca_once_value(builder, _INTS(list(range(LANES))))
        with cgutils.for_range(builder, blocks) as loop:
            product = builder.fmul(_load(builder, left, loop.index), _load(builder, right, loop.index))
            product = builder.select(builder.icmp_signed("==", builder.load(columns), left_out), _VECTOR(None), product)
            builder.store(builder.fadd(builder.load(within_lanes), product), within_lanes)
            builder.store(builder.load(within_lanes), builder.gep(room, [loop.index]), align=4)
            builder.store(builder.add(builder.load(columns), _INTS([LANES] * LANES)), columns)

        earlier_lanes = _shifted(builder, builder.load(within_lanes), 1)
        for steps in (1, 2, 4):
            earlier_lanes = builder.fadd(earlier_lanes, _shifted(builder, earlier_lanes, steps))
        remaining = builder.fsub(_spread(builder, arguments[0]), earlier_lanes)

        passed = cgutils.alloca_once_value(builder, _INTS(None))
        with cgutils.for_range(builder, blocks) as loop:
            below = builder.fcmp_ordered("<", _load(builder, room, loop.index), remaining)
            builder.store(builder.add(builder.load(passed), builder.zext(below, _INTS)), passed)
        return _sum_of_lanes(builder, builder.load(passed), builder.add)

    return types.uint32(types.float32, matrix, types.intp, vector, types.int32, sums), generate


@intrinsic
def add_scaled(_: Any, vector: Any, matrix: Any, row: Any, scale: Any) -> Any:
    """`vector += scale * matrix[row]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target = _start(context, builder, vector, arguments[0])
        source = _start(context, builder, matrix, arguments[1], arguments[2])
        factor = _spread(builder, arguments[3])
        with cgutils.for_range(builder, _blocks(context, builder, vector, arguments[0])) as loop:
            product = builder.fmul(_load(builder, source, loop.index), factor)
            builder.store(
                builder.fadd(_load(builder, target, loop.index), product), builder.gep(target, [loop.index]), align=4
            )

    return types.void(vector, matrix, types.intp, types.float32), generate


@intrinsic
def prefetch(_: Any, matrix: Any, row: Any) -> Any:
    """Ask for the first cache lines of a row that will soon be read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = builder.bitcast(_start(context, builder, matrix, arguments[0], arguments[1]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for line in range(5):
            builder.call(hint, [builder.gep(start, [_INT(64 * line)]), _INT(0), _INT(3), _INT(1)])

    return types.void(matrix, types.intp), generate
