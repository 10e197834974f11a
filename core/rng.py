"""Seeded random numbers: SplitMix64 streams, each named by hashing a key with an index.

A seed and a table's number give the table's key; the key and k give the stream of shoe or deal k.
Every constant is a uint64, since Numba turns a mix of signed and unsigned integers into floats.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

from cardpit.support.compiled.interpreter import starts_interpreted
from cardpit.support.compiled.jit import entry_point, kernel
from cardpit.support.errors import whole_number

STRIDE = np.uint64(0x9E3779B97F4A7C15)
_SCRAMBLE_1, _SCRAMBLE_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_SHIFT_1, _SHIFT_2, _SHIFT_3 = np.uint64(30), np.uint64(27), np.uint64(31)
_KEY_BITS = 64
_FRACTION_BITS = 53
_SPARE_BITS = np.uint64(_KEY_BITS - _FRACTION_BITS)


@kernel
def mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> _SHIFT_1)) * _SCRAMBLE_1
    bits = (bits ^ (bits >> _SHIFT_2)) * _SCRAMBLE_2
    return bits ^ (bits >> _SHIFT_3)


@kernel
def derive(key: np.uint64, index: int) -> np.uint64:
    """Key or stream number `index` under `key`, unrelated to its neighbours."""
    return mix(mix(key + STRIDE) + STRIDE * np.uint64(index + 1))


@kernel
def fraction(stream: np.uint64) -> float:
    """The stream's current number, in [0, 1). Add STRIDE to a stream to move it on."""
    return float(np.int64(mix(stream) >> _SPARE_BITS)) / (1 << _FRACTION_BITS)


@kernel
def below(stream: np.uint64, limit: int) -> int:
    """The stream's current number, as an integer in [0, limit). `limit` is at most 1,024."""
    return int(np.int64(mix(stream) >> _SPARE_BITS) * limit >> _FRACTION_BITS)


@entry_point
@starts_interpreted("keys")
def _derive_all(key: np.uint64, first: int, keys: NDArray[np.uint64]) -> None:
    for index in range(len(keys)):
        keys[index] = derive(key, first + index)


def seed_key(seed: object) -> int:
    """The user's seed in 64 bits."""
    number = seed if type(seed) is int and seed >= 0 else whole_number("seed", seed, 0)
    if number >> _KEY_BITS:
        digest = hashlib.sha256(hex(number).encode()).digest()
        number = int.from_bytes(digest[: _KEY_BITS // 8])
    return number


def table_keys(seed: object, count: int, first: int = 0) -> NDArray[np.uint64]:
    """The keys of `count` tables under one seed, from table number `first` on."""
    keys = np.empty(count, np.uint64)
    _derive_all(np.uint64(seed_key(seed)), first, keys)
    return keys
