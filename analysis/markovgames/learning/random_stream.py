"""numpy's PCG64 inside a kernel, which gives the numbers of `Generator.random`.

A kernel can call a `Generator` only through a function pointer, and those calls would take half of
the time of Q-learning.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from markovgames.execution.compiling import compiled, intrinsic

Stream: TypeAlias = NDArray[np.uint64]  # the state and the increment, each as a high and a low word

_MULTIPLIER_HIGH, _MULTIPLIER_LOW = np.uint64(0x2360ED051FC65DA4), np.uint64(0x4385DF649FCCF645)


def stream_of(rng: Generator) -> Stream:
    """The stream that goes on from where a PCG64 generator is."""
    words = rng.bit_generator.state["state"]
    return np.array([*divmod(words["state"], 2**64), *divmod(words["inc"], 2**64)], np.uint64)


@intrinsic
def _high_word(typing_context: Any, left: Any, right: Any) -> Any:
    """The upper half of the product of two words."""
    from numba import types

    def generate(context: Any, builder: Any, signature: Any, words: Any) -> Any:
        word = words[0].type
        wide = type(word)(128)
        product = builder.mul(builder.zext(words[0], wide), builder.zext(words[1], wide))
        return builder.trunc(builder.lshr(product, wide(64)), word)

    return types.uint64(types.uint64, types.uint64), generate


@compiled
def uniform(stream: Stream) -> float:
    """The next number in [0, 1). The state becomes state * multiplier + increment, mod 2^128."""
    high, low = stream[0], stream[1]
    high = high * _MULTIPLIER_LOW + low * _MULTIPLIER_HIGH + _high_word(low, _MULTIPLIER_LOW)
    low = low * _MULTIPLIER_LOW + stream[3]
    high += stream[2] + np.uint64(low < stream[3])
    stream[0], stream[1] = high, low
    folded, turn = high ^ low, high >> np.uint64(58)
    bits = (folded >> turn) | (folded << ((np.uint64(64) - turn) & np.uint64(63)))
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53
