"""From what a user gives, a name, a file or an object, to strategies."""

import sys
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from logitchoice.errors import InputError, did_you_mean, one_of, require
from logitchoice.problem import Choice, Problem, Strategy
from logitchoice.storage import digest
from logitchoice.strategies.catalogue import CATALOGUE
from logitchoice.strategies.rival import Rival


def resolve(strategies: Mapping[str, Any] | Iterable[Any] | str) -> dict[str, Strategy]:
    """Strategies by label, from a list or from a dict by label.

    Each is a name such as ``"bic"``; an object with a ``choose`` method, such as our estimators;
    a scikit-learn classifier; or ``"FILE.py:NAME"`` for such an object in a file, labelled NAME.
    """
    if not isinstance(strategies, Mapping):
        alone = isinstance(strategies, str) or hasattr(strategies, "fit")  # a forest is iterable
        listed = [strategies] if alone or not isinstance(strategies, Iterable) else [*strategies]
        strategies = {_label(one): one for one in listed}
        require(len(strategies) == len(listed), "Two strategies have the same name. Rename one.")
    require(strategies, "Give at least one strategy.")
    return {str(label): _strategy(one) for label, one in strategies.items()}


def _label(given: Any) -> str:
    if isinstance(given, type):
        return given.__name__
    if not isinstance(given, str):
        return type(given).__name__ if type(given).__repr__ is object.__repr__ else repr(given)
    file, _, name = given.rpartition(":")
    ours = name in CATALOGUE or name in (entry.label for entry in CATALOGUE.values())
    require(not (file and ours), f"{name} is one of our strategies. Rename {given}.")
    return name


def _strategy(given: Any) -> Strategy:
    if isinstance(given, str):
        file, _, name = given.rpartition(":")
        if file or name.endswith(".py"):
            return FromFile.read(Path(file or name).expanduser(), name)
        one_of("A strategy that is not of the form FILE.py:NAME", given, CATALOGUE)
        return CATALOGUE[given].strategy
    if isinstance(given, type):
        try:
            given = given()
        except TypeError as error:
            raise InputError(f"Give an instance of {given.__name__}, since {error}.") from error
    require(
        hasattr(given, "choose") or hasattr(given, "fit"),
        f"{getattr(given, '__name__', given)!r} has no choose method, and is not a classifier. "
        "Wrap a criterion in lc.BestSubset().",
    )
    return given if hasattr(given, "choose") else Rival(given)


@dataclass(frozen=True)
class FromFile:
    """A reader's strategy. It travels as source, so a worker need not be able to read the file."""

    file: str
    source: bytes
    name: str
    keep: tuple[str, ...] = ()  # terms to give it, if it takes any

    @classmethod
    def read(cls, path: Path, name: str) -> "FromFile":
        require(path.is_file(), f"There is no file {path}.")
        strategy = cls(str(path.resolve()), path.read_bytes(), name)
        _load(strategy)  # so that a mistake shows before any work
        return strategy

    def choose(self, problem: Problem) -> Choice:
        strategy: Any = _load(replace(self, keep=()))
        if self.keep and hasattr(strategy, "keep"):
            strategy = copy(strategy)
            strategy.keep = self.keep
        return strategy.choose(problem)


@cache
def _load(own: FromFile) -> Strategy:
    path, module = Path(own.file), ModuleType(f"reader_{digest(own)}")
    module.__file__, sys.modules[module.__name__] = own.file, module
    sys.path.append(str(path.parent))  # it may import its neighbours
    try:
        exec(compile(own.source, own.file, "exec"), vars(module))
    except Exception as error:
        raise InputError(f"{path.name} cannot be run. {type(error).__name__}: {error}") from error
    require(own.name.isidentifier(), f"Name a strategy in the file, as in {path.name}:NAME.")
    hint = did_you_mean(own.name, vars(module))
    require(own.name in vars(module), f"{path.name} defines no {own.name!r}.{hint}")
    return _strategy(vars(module)[own.name])
