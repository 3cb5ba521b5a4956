"""Draws from a Hypothesis strategy so that the seed alone decides what comes out."""

from typing import TypeVar

import numpy as np
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

T = TypeVar("T")


def drawn(strategy: st.SearchStrategy[T], count: int, rng: np.random.Generator) -> list[T]:
    """Hypothesis's usual driver mixes in constants from whichever modules happen to be loaded, and
    caches them in a folder. Feeding it bytes does neither."""
    examples: list[T] = []

    @settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))
    @given(strategy)
    def collect(example: T) -> None:
        examples.append(example)

    feed = collect.hypothesis.fuzz_one_input  # type: ignore[attr-defined]
    for _ in range(count):
        feed(rng.bytes(4096))
    return examples
