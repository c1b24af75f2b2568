"""The strategies, applied once to a reader's table."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from logitchoice.data.preparing import Prepared
from logitchoice.encoding import to_problem
from logitchoice.errors import InputError, one_of
from logitchoice.labels import NOTES
from logitchoice.own.separation import separation_note
from logitchoice.problem import Choice
from logitchoice.strategies.catalogue import CATALOGUE, KARHUNEN
from logitchoice.strategies.searches import BestSubset, Size

DEFAULT_STRATEGIES = (*KARHUNEN, "caic", "step_ml", "step_bic")
INDEPENDENT_ROWS = (
    "Tests and criteria treat rows as independent. If the rows of a group are alike, they keep too "
    "many terms, above all those that are constant within groups."
)


def by_reason(left_out: dict[str, str]) -> dict[str, list[str]]:
    """The strategies that each reason left out."""
    reasons = dict.fromkeys(left_out.values())
    return {reason: [name for name in left_out if left_out[name] == reason] for reason in reasons}


class Analysis:
    """Every limit here follows from sizes and counts of work, never a clock, so results repeat."""

    def __init__(
        self, data: Prepared, names: Iterable[str] | None = None, seed: int = 1, model: str = ""
    ) -> None:
        self.data, self.seed, self.asked = data, seed, list(dict.fromkeys(names or ()))
        self.named = {*self.asked, model}
        for name in self.asked:
            one_of("A strategy for a table", name, CATALOGUE)
        self.problem = problem = to_problem(data.X, data.y, data.groups)
        wide = ["forward"] if problem.p >= problem.n else []
        self.names = self.asked or [*DEFAULT_STRATEGIES, *wide]
        self.keep = problem.terms.find(data.keep)
        rarer = min(problem.events, problem.n - problem.events)
        self.size = Size(problem.n, problem.p, len(problem.terms.names) - len(self.keep), rarer)
        self.events_per_parameter = rarer / problem.p
        self.lasso_seconds = CATALOGUE["lasso"].strategy.seconds(self.size)
        self._attempts: dict[str, Choice | str] = {}

    @cached_property
    def notes(self) -> list[str]:
        problem, notes = self.problem, list(self.data.notes)
        if self.size.one_fit < 2:
            notes += separation_note(problem)
        if self.events_per_parameter < 10:
            notes.append("With fewer than 10 events per parameter, expect unstable choices.")
        if problem.p >= problem.n:
            notes.append("Stepwise search depends on the columns' order here; forward does not.")
        if problem.groups is not None:
            notes.append(INDEPENDENT_ROWS)
        return notes

    def adapt(self, strategy: Any) -> Any:
        """A strategy with this table's kept terms and seed, and with no regard for units."""
        wanted = {"keep": self.data.keep, "random_state": self.seed, "standardise": True}
        # Several searches run in turn, so each gets less time than it would if it were named.
        wanted["effort"] = 1.0 if self.asked else min(max(self.problem.n / 20_000, 0.06), 1.0)
        return replace(strategy, **{k: v for k, v in wanted.items() if hasattr(strategy, k)})

    def attempt(self, name: str) -> Choice | str:
        """One strategy's choice on all the rows, or why it has none."""
        if name not in self._attempts:
            strategy = self.adapt(CATALOGUE[name].strategy)
            allowed = max(60 if self.asked else 20, 3 * self.lasso_seconds)
            if isinstance(strategy, BestSubset) and not self.asked:
                allowed = max(0.5, 50 * self.lasso_seconds)
            try:  # branch and bound counts its own work, and stops when that runs out
                if getattr(strategy, "has_bound", False) or strategy.seconds(self.size) < allowed:
                    self._attempts[name] = strategy.choose(self.problem)
                else:
                    self._attempts[name] = "With this many terms and rows it would take too long."
            except InputError as error:
                self._attempts[name] = str(error)
        return self._attempts[name]

    @property
    def choices(self) -> dict[str, Choice]:
        return {name: one for name in self.names if isinstance(one := self.attempt(name), Choice)}

    @property
    def not_run(self) -> dict[str, str]:
        return {name: one for name in self.names if isinstance(one := self.attempt(name), str)}

    def terms(self, choice: Choice) -> list[str]:
        return [self.problem.terms.names[term] for term in sorted(choice.terms or ())]

    @property
    def fallbacks(self) -> dict[str, list[str]]:
        """The sentence of each note that a choice carries, with the strategies that carry it."""
        return {
            sentence: names
            for note, sentence in NOTES.items()
            if (names := [name for name, choice in self.choices.items() if note in choice.notes])
        }
