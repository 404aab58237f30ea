"""Float32 accumulation over a tile of sources, small enough for the cache and safe over long sums."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from hawkesbench.compiling import compiled

# Four vectors of AVX-512, or four cache lines.
TILE = 64
# float32 sums drift once they dwarf their terms, so a row moves to float64 after this many additions.
FLUSH_AFTER = 512
# States below this are set to 0, long before they become denormal and slow.
NEGLIGIBLE = 1e-12


@compiled()
def aligned_rows(rows: int) -> np.ndarray:
    """Zeros of shape (rows, TILE) that start on a cache line."""
    raw = np.zeros(rows * TILE + 16, np.float32)
    skip = (-np.int64(raw.ctypes.data) % 64) // 4
    return raw[skip : skip + rows * TILE].reshape(rows, TILE)


def _add_row(_context: Any, into: Any, row: Any, weight: Any, source: Any, source_row: Any) -> Any:
    """``into[row] += weight * source[source_row]`` on `aligned_rows`, as whole vectors.

    Numba unrolls a loop this short into scalar code, which is ten times slower.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.FloatType(), TILE)

        def address(array: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, arguments[array]).data
            return builder.gep(builder.bitcast(data, vector.as_pointer()), [arguments[array + 1]])

        lanes = ir.Constant(ir.VectorType(ir.IntType(32), TILE), None)
        single = builder.insert_element(ir.Constant(vector, None), arguments[2], ir.IntType(32)(0))
        term = builder.fmul(builder.shuffle_vector(single, single, lanes), builder.load(address(3), align=64))
        builder.store(builder.fadd(builder.load(address(0), align=64), term), address(0), align=64)

    return types.void(into, types.int64, types.float32, source, types.int64), generate


add_row: Any = intrinsic(_add_row)


@compiled(inline="always")
def flush_row(recent: np.ndarray, total: np.ndarray, row: int | np.integer) -> None:
    """Move a row of float32 sums into their float64 total."""
    for lane in range(TILE):
        total[row, lane] += recent[row, lane]
    add_row(recent, row, -1.0, recent, row)
