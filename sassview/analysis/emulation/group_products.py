"""`wgmma`: each of four warps makes 16 rows of the product, from matrices that descriptors place."""

from collections.abc import Mapping

import numpy as np

from sassview.analysis.emulation import accesses, spaces
from sassview.analysis.emulation.memory import RANK_SHIFT
from sassview.analysis.emulation.observer import Manner
from sassview.analysis.emulation.state import State
from sassview.analysis.emulation.tensor_maps import swizzled
from sassview.sass.numbers import products
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Async, Space
from sassview.sass.semantics.tensor import OWN_SPARSITY

_SWIZZLES = np.array([16, 128, 64, 32])  # bytes, by a descriptor's top bits; 16 is none
_CORE, _RUN = 8, 16  # the rows and the bytes that lie together


def _matrix(
    state: State, leaders: Array, descriptor: Array, rows: Array, size: int, bits: int, transposed: bool
) -> Array:
    """The elements of some rows of `size` bytes, for each warp."""
    fields = state.of(leaders, descriptor)[:, None, None]
    start, leading, stride = ((fields >> first & 0x3FFF).astype(np.int64) << 4 for first in (0, 16, 32))
    width, row, byte = _SWIZZLES[fields >> 62], rows[..., None], np.arange(0, size, _RUN)
    if transposed:  # of 16-bit elements, so a run has those of eight rows
        row, byte = np.arange(size // 2), 2 * rows[..., ::_CORE, None]
        leading, stride = np.where(width == 16, stride, leading), np.where(width == 16, leading, stride)
    address = start + row // _CORE * stride + row % _CORE * width + byte // width * leading + byte % width
    address = swizzled(address, width) + (state.rank[leaders][:, None, None] << RANK_SHIFT)
    threads = np.broadcast_to(leaders[:, None, None], address.shape)
    access = spaces.locate(state, Space.SHARED, address.ravel(), threads.ravel(), _RUN, "multiplies")
    state.observer.read(access, Manner.PRODUCT)
    data = state.memory.bytes.reshape(-1, _RUN)[access.at.reshape(address.shape) // _RUN]
    if transposed:
        data = np.ascontiguousarray(data.view(np.uint16).swapaxes(2, 3))
    return products.unpacked(data.reshape(len(leaders), rows.shape[-1], -1).view(np.uint32), bits)


def multiply(state: State, work: Async, _: list[Array], inputs: Mapping[str, Array]) -> None:
    product, target, leaders = work.product, work.targets[0], state.chosen.leaders
    assert product is not None
    if target is None:
        return
    threads, bits = accesses.whole_warps(state), product.container
    size, share = product.k * bits // 8, 1 if product.sparse is None else 2

    def words(name: str) -> Array:
        return products.by_lane(state.of(threads, inputs[name]), work.inputs[name].type, len(threads))

    if "a" in inputs:
        a = products.factor(words("a"), bits, 16)
    else:
        rows = 16 * (leaders % state.block_threads // WARP % 4)[:, None] + np.arange(16)
        a = _matrix(state, leaders, inputs["a_descriptor"], rows, size // share, bits, product.transposed[0])
    b = _matrix(
        state, leaders, inputs["b_descriptor"], np.arange(product.n), size, bits, product.transposed[1]
    )
    c = words("c") * state.of(leaders, inputs["adds"])[:, None, None]
    own = OWN_SPARSITY in work.options
    kept = products.kept_columns(product, words("sparsity")[..., 0], own) if "sparsity" in inputs else None
    d = products.accumulate(product, a, b, c, kept)
    state.setter(target)(state.spread(threads, products.as_value(d, target.type)))
