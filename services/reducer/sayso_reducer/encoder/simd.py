"""Two SIMD operations on one attention head, for Numba kernels.

LLVM unrolls a loop this short before it tries to vectorise it, and Numba turns off the pass that
would vectorise the unrolled code. Written as portable LLVM vectors, attention is five times faster.

Arrays are C-contiguous float32, and offsets count elements from the start, without bounds checks.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

HEAD_WIDTH = 32

_FLOAT = ir.FloatType()
_INDEX = ir.IntType(32)
_HEAD = ir.VectorType(_FLOAT, HEAD_WIDTH)


def _dot(_: Any, array: Any, first: Any, second: Any) -> Any:
    """The dot product of the heads at two offsets of `array`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        left, right = (
            builder.load(_head_at(context, builder, array, values[0], offset), align=4)
            for offset in values[1:]
        )
        add_up = builder.module.declare_intrinsic(
            f"llvm.vector.reduce.fadd.v{HEAD_WIDTH}f32",
            fnty=ir.FunctionType(_FLOAT, [_FLOAT, _HEAD]),
        )
        return builder.call(add_up, [_FLOAT(0), builder.fmul(left, right)], fastmath=["fast"])

    return types.float32(array, types.intp, types.intp), generate


def _add_scaled(_: Any, target: Any, at: Any, factor: Any, source: Any, start: Any) -> Any:
    """To the head of `target` at offset `at`, add `factor` times that of `source` at `start`."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> None:
        total = _head_at(context, builder, target, values[0], values[1])
        head = builder.load(_head_at(context, builder, source, values[3], values[4]), align=4)
        first_lane = builder.insert_element(_HEAD(None), values[2], _INDEX(0))
        lane_zero = ir.VectorType(_INDEX, HEAD_WIDTH)(None)
        scaled = builder.fmul(head, builder.shuffle_vector(first_lane, first_lane, lane_zero))
        builder.store(builder.fadd(builder.load(total, align=4), scaled), total, align=4)

    return types.void(target, types.intp, types.float32, source, types.intp), generate


def _head_at(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), _HEAD.as_pointer())


# Numba supplies the first argument of each.
dot: Callable[..., np.float32] = intrinsic(_dot)
add_scaled: Callable[..., None] = intrinsic(_add_scaled)
