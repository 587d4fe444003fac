"""A sine and a cosine in one 128-bit register, so that an edge costs one load and one add.

numba never packs two scalars by itself, so these few operations are written in LLVM's own terms.
Each is a typing rule that returns its signature and its code. Pair i of an array is 2i and 2i + 1.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

VECTOR = ir.VectorType(ir.DoubleType(), 2)
PAIR = type("PairType", (types.Type,), {})("pair")
operation: Callable[[Callable[..., Any]], Any] = intrinsic

register_model(type(PAIR))(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))  # type: ignore[no-untyped-call]


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, VECTOR.as_pointer()), [index])


@operation
def zero_pair(_: Any) -> Any:
    return PAIR(), lambda *_: ir.Constant(VECTOR, [0.0, 0.0])


@operation
def add_pair(_: Any, total: Any, weight: Any, array: Any, index: Any) -> Any:
    """total + weight · array's pair. A constant weight of 1 compiles to a plain add."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> Any:
        weights = ir.Constant(VECTOR, ir.Undefined)
        for lane in range(2):
            weights = builder.insert_element(weights, values[1], ir.IntType(32)(lane))
        pair = builder.load(_address(context, builder, array, *values[2:]), align=8)
        flags = "contract", "nsz"
        return builder.fadd(values[0], builder.fmul(weights, pair, flags=flags), flags=flags)

    return PAIR(PAIR, types.float64, array, types.uint64), code


@operation
def store_pair(_: Any, pair: Any, array: Any, index: Any) -> Any:
    def code(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[0], _address(context, builder, array, *values[1:]), align=8)

    return types.void(PAIR, array, types.uint64), code


@operation
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching the cache line of array[index]. An index past the end is harmless."""

    def code(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")  # type: ignore[no-untyped-call]
        builder.call(hint, [address, word(0), word(3), word(1)])  # to read, to keep, as data

    return types.void(array, types.int64), code
