"""The lowest loss, 1 − spec + φ (1 − sensitivity), as a function of φ."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd

from logitchoice.errors import one_of, require
from logitchoice.labels import EVERY_TERM, NO_TERM
from logitchoice.studies.results import CLOSE, Estimate, Results

_ABOUT_THE_EFFECT = ("effect", "true_terms", "misspecification", "design")
_NEEDS_A_NULL = (
    "A frontier needs a design with no effect{}. Add one with true_terms=0, or for a Design with "
    "no effects."
)


@dataclass
class Frontier:
    """The losses of some strategies, from one design with no effect and one with an effect.

    Args:
        results: Their results. With more designs than two, use :meth:`split` or :meth:`plot`.
        strategies: Those to compare; by default all that choose terms.
        sensitivity: ``"sens2"``, as in the paper, or ``"sens1"``.
    """

    results: Results
    strategies: list[str] | None = None
    sensitivity: str = "sens2"

    @cached_property
    def lines(self) -> dict[str, tuple[float, float]]:
        one_of("sensitivity", self.sensitivity, ("sens1", "sens2"))
        tallies = self.results.tallies
        require(any("spec" in one.measures for one in tallies), _NEEDS_A_NULL.format(""))
        sizes = {one.label["n"] for one in tallies if "n" in one.label}
        require(len(sizes) <= 1, "A frontier's designs need the same n. Pick one with where().")
        lines = {}
        for name in self.results.strategies if self.strategies is None else self.strategies:
            one_of("A strategy", name, self.results.strategies)
            false_alarms = 1 - self.results.mean(name, "spec").value
            misses = 1 - self.results.mean(name, self.sensitivity).value
            if not math.isnan(false_alarms + misses):  # a rival may choose no terms
                lines[name] = false_alarms, misses
        return lines

    def loss(self, name: str, phi: Any) -> Any:
        """One strategy's loss."""
        false_alarms, misses = self.lines[name]
        return false_alarms + phi * misses

    def trivial(self, phi: Any) -> dict[str, Any]:
        """The losses of the two rules that use no data."""
        misses = 1 if self.sensitivity == "sens1" else 0  # the full model is not exactly the truth
        return {NO_TERM: phi, EVERY_TERM: 1 + phi * misses}

    def split(self) -> list["Frontier"]:
        """A frontier for each design with an effect, paired with the like design that has none."""
        nulls = [one for one in self.results if "spec" in one.tallies[0].measures]
        frontiers = []
        for design in self.results:
            if self.sensitivity in design.tallies[0].measures:
                label = design.label.items()
                rest = {k: v for k, v in label if not k.startswith(_ABOUT_THE_EFFECT)}
                alike = [null for null in nulls if null.label.items() >= rest.items()]
                require(alike, _NEEDS_A_NULL.format(f" that has {rest}"))
                null = max(alike, key=lambda null: len(null.label.items() & label))
                frontiers.append(Frontier(null + design, self.strategies, self.sensitivity))
        return frontiers

    def plot(self, phi_max: float = 3.0) -> Any:
        """A matplotlib Figure of the losses, with a panel for each design with an effect.

        The lowest loss is drawn thick, and φ is shaded where a rule that uses no data beats it.
        """
        from logitchoice.studies.plots import plot_frontiers  # matplotlib is slow to import

        return plot_frontiers([one for one in self.split() if one.lines], phi_max)

    def lowest(self, phi: float) -> float:
        return min(self.loss(name, phi) for name in self.lines)

    def ranking(self, phi: float) -> list[str]:
        """The strategies, from the lowest loss up."""
        return sorted(self.lines, key=lambda name: self.loss(name, phi))

    def excess(self, name: str, over: str, phi: float) -> Estimate:
        """One strategy's loss less another's, with its paired error."""
        spec, sens = (self.results.difference(over, name, m) for m in ("spec", self.sensitivity))
        return Estimate(spec.value + phi * sens.value, math.hypot(spec.error, phi * sens.error))

    def optimal(self, phi: float) -> list[str]:
        """The winner, then those within Monte Carlo error of it."""
        ranking = self.ranking(phi)
        gaps = {name: self.excess(name, ranking[0], phi) for name in ranking}
        return [name for name, gap in gaps.items() if not gap.clear]

    def informative(self, phi: float) -> bool:
        """Whether the winner clearly beats both rules that use no data."""
        winner = self.ranking(phi)[0]
        error = self.results.contrast({(winner, "spec"): 1, (winner, self.sensitivity): phi}).error
        return self.lowest(phi) + CLOSE * error < min(self.trivial(phi).values())

    def useful_range(self) -> tuple[float, float]:
        """The φ between which some strategy beats both of those rules, if any does."""
        low, high = math.inf, 0.0
        for false_alarms, misses in self.lines.values():  # where its loss crosses φ, and then 1
            low = min(low, false_alarms / (1 - misses) if misses < 1 else math.inf)
            high = max(high, (1 - false_alarms) / max(misses, 1e-300))
        if self.sensitivity == "sens1":  # keeping every term then never wins
            return low, math.inf
        return (low, high) if low < high else (1.0, 1.0)

    def advice(self, phi_max: float) -> pd.DataFrame:
        """Like :meth:`segments`, but with the two rules that use no data in the race."""
        low, high = np.minimum(self.useful_range(), phi_max)
        winners = self.segments(phi_max).set_index("strategy").clip(low, high)
        ranges = [(NO_TERM, 0.0, low), *winners.itertuples(), (EVERY_TERM, high, phi_max)]
        table = pd.DataFrame(ranges, columns=["strategy", "start", "end"])
        return table.query("end > start + 1e-9").reset_index(drop=True)

    def segments(self, phi_max: float) -> pd.DataFrame:
        """The lower envelope: each winner, from ``start`` to ``end``, with exact break points.

        The rules that use no data are not in this race, as they are in :meth:`advice`.
        """
        require(phi_max > 0, f"phi_max must be positive, not {phi_max}.")
        pairs = combinations(self.lines.values(), 2)
        crossings = [(a1 - a0) / (b0 - b1) for (a0, b0), (a1, b1) in pairs if b0 != b1]
        inside = sorted({round(float(phi), 12) for phi in crossings if 0 < phi < phi_max})
        runs: list[tuple[str, float, float]] = []
        for start, end in pairwise([0.0, *inside, float(phi_max)] if self.lines else []):
            winner = self.ranking(min((start + end) / 2, start + 1))[0]  # the last may be endless
            if runs and runs[-1][0] == winner:
                start = runs.pop()[1]
            runs.append((winner, start, end))
        return pd.DataFrame(runs, columns=["strategy", "start", "end"])
