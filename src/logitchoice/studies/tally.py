"""One design's running sums, from which every mean and paired error follows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from logitchoice.fitting.layout import Array
from logitchoice.studies.chunks import Chunk

Weights = Mapping[tuple[str, str], float]  # by strategy and measure
_FAILURES_LISTED = 20  # for each design; all are counted


class Tally:
    def __init__(self, label: dict[str, Any], strategies: list[str], measures: list[str]) -> None:
        self.label, self.strategies, self.measures = label, strategies, measures
        self.keys = [(strategy, measure) for strategy in strategies for measure in measures]
        # The cross-products of (1, values), apart for each pattern of missing values, so that a
        # contrast can use just the replicates in which all its parts are known.
        self.products: dict[tuple[bool, ...], Array] = {}
        self.replicates = self.failed = 0
        self.fallbacks: Counter[str] = Counter()  # replicates with any note, by strategy
        self.notes: Counter[tuple[str, str]] = Counter()
        self.failures: list[dict[str, Any]] = []

    def add(self, chunk: Chunk, seed: int, replicates: Sequence[int]) -> None:
        values = np.column_stack(
            (np.ones(len(replicates)), chunk.values.reshape(len(replicates), -1))
        )
        known = ~np.isnan(values)
        # Rows of bits are much quicker to compare when they are packed.
        _, kind = np.unique(np.packbits(known, axis=1), axis=0, return_inverse=True)
        for at in range(kind.max() + 1):
            alike = kind.ravel() == at
            pattern, rows = tuple(known[alike][0]), np.where(known[alike], values[alike], 0)
            products = np.einsum("ri,rj->ij", rows, rows)
            self.products[pattern] = self.products.get(pattern, 0) + products
        self.replicates += len(replicates)
        for strategy, notes in zip(self.strategies, chunk.notes.T, strict=True):
            for words, count in Counter(notes).items():
                self.fallbacks[strategy] += count if words not in ("", "no_terms") else 0
                self.notes.update({(strategy, note): count for note in words.split()})
        failed = np.flatnonzero(chunk.errors != "")
        self.failed += len(failed)
        for row in failed[: _FAILURES_LISTED - len(self.failures)]:
            failure = {"seed": seed, "replicate": replicates[row], "error": chunk.errors[row]}
            self.failures.append(failure)

    @np.errstate(invalid="ignore", divide="ignore")
    def combine(self, weights: Weights) -> tuple[float, float, int]:
        """The mean of a weighted sum of measures, its standard deviation and its count."""
        at, weight = [1 + self.keys.index(key) for key in weights], np.array([*weights.values()])
        count = total = squares = np.float64(0)
        for pattern, products in self.products.items():
            if all(pattern[place] for place in at):
                count, total = count + products[0, 0], total + weight @ products[0, at]
                squares += weight @ products[at][:, at] @ weight
        spread = np.sqrt(max(squares - total**2 / count, 0) / (count - 1)) if count > 1 else np.nan
        return float(total / count), float(spread), int(count)
