"""Makes a witness as small and as plain as it can be while it still fails."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..floats import to_bits
from ..targets.interface import Array

_ENTRIES = 24
"""How many entries are simplified one by one. More than that are unreadable anyway."""


class Domain(NamedTuple):
    """What a smaller input must stay within."""

    fewest_classes: int
    max_score: float


def complexity(values: Array) -> tuple[float, float, float]:
    """Fewer nonzero entries, then shorter ones, then smaller ones."""
    nonzero = values[values != 0]
    digits = sum(len(repr(abs(value))) for value in nonzero[:200].tolist())
    return len(nonzero), digits, float(np.log1p(abs(nonzero)).sum() + (nonzero < 0).sum() / 8)


def _blocks(length: int) -> Iterator[slice]:
    """Halves, quarters and so on, down to single places; of each size, those near the ends."""
    size = length
    while size > 1:
        size = (size + 1) // 2
        starts = list(range(0, length, size))
        yield from (
            slice(start, start + size) for start in (starts if len(starts) <= 8 else starts[:3] + starts[-3:])
        )


def without_blocks(length: int) -> Iterator[Array]:
    """Index arrays that each leave a block out."""
    return (np.delete(np.arange(length), block) for block in _blocks(length))


def _plainer(values: Array) -> Iterator[Array]:
    yield np.zeros_like(values)
    yield np.sign(values)
    yield np.rint(values)
    yield to_bits(values, 0)
    for power in (2.0**-256, 2.0**-32, 2.0**-4, 0.5):
        yield values * power
    for digits in (1, 2, 3, 5, 8, 12):
        yield np.array([float(f"{value:.{digits}g}") for value in values.ravel()]).reshape(values.shape)
        yield to_bits(values, 3 * digits)
    yield np.array([float(f"{value / 10:.1g}") for value in values.ravel()]).reshape(values.shape)


def simpler_values(values: Array) -> Iterator[Array]:
    """Copies with plainer numbers: everywhere, then in blocks, then one entry at a time."""
    if values.size <= 4096:
        yield from _plainer(values)
    flat = values.ravel()
    if flat.size > _ENTRIES:
        # Zeros hide a fault at low scores unless the rest is lifted with them.
        yield np.where(values == values.max(), 1.0, 0.0)
        for block in _blocks(flat.size):
            for filler in (0.0, flat.min()):
                changed = flat.copy()
                changed[block] = filler
                yield changed.reshape(values.shape)
    distinct = list(dict.fromkeys(flat[flat != 0][:4096].tolist()))
    for value in distinct[:_ENTRIES]:
        places = np.flatnonzero(flat == value)
        # Equal entries change together first, which keeps a tie.
        for where in [places, *(places[:4, None] if len(places) > 1 else [])]:
            for plain in dict.fromkeys(float(each[0]) for each in _plainer(np.array([value]))):
                changed = flat.copy()
                changed[where] = plain
                yield changed.reshape(values.shape)
