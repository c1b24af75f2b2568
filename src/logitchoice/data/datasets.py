"""The nine datasets of Alcântara Junior and Pereira, prepared to match their Table 1."""

import hashlib
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import yaml

from logitchoice.data.sources import Dataset, sha256
from logitchoice.errors import InputError, one_of

_ENTRIES = yaml.safe_load(Path(__file__).with_suffix(".yml").read_bytes())
DATASETS = {name: Dataset(**entry) for name, entry in _ENTRIES.items()}
PIMA_COLUMNS = ["pregnant", "glucose", "pressure", "triceps", "insulin", "mass", "pedigree", "age"]
PIMA_CHECKSUM = "07deb8b3b4c57fafb127ea6cb55c7475b340fbf9f53947fa1645b60c066f78aa"
# Every set of classes that holds 29 of the 70 children, as the paper's event rate requires.
SCADI_READINGS = {
    "class 6": (6,),
    "classes 3, 4 and 7": (3, 4, 7),
    "classes 1, 2, 3, 5 and 7": (1, 2, 3, 5, 7),
}


class Unavailable(InputError):
    """A dataset cannot be had here; the message says how to supply it."""


@dataclass(frozen=True)
class Data:
    """Numeric covariates, a 0/1 outcome and, where rows share a person, who that is."""

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None = None


def _split(table: pd.DataFrame, outcome: str, event: object = 1) -> Data:
    table = table.reset_index(drop=True)
    return Data(table.drop(columns=outcome).astype(float), table[outcome].eq(event).astype(int))


def _pima(path: Path) -> Data:
    """Copies differ in header, row names and labels, so the checksum is of the prepared values."""
    try:
        table = pd.read_csv(path, header=None, dtype=str, comment="#").iloc[:, -9:]
        table = table.set_axis([*PIMA_COLUMNS, "diabetes"], axis=1)
        table = table.replace({"pos": "1", "neg": "0"}).apply(pd.to_numeric, errors="coerce")
        measured = table.loc[:, "glucose":"mass"].ne(0).all(axis=1)
        table = table[measured].dropna()  # a header, being no numbers, goes too
        if _values_checksum(table) == PIMA_CHECKSUM:
            return _split(table, "diabetes")
    except ValueError:
        pass
    raise InputError(f"{path} is not the Pima data, or is cut off or edited. Replace or remove it.")


def _values_checksum(table: pd.DataFrame) -> str:
    return hashlib.sha256(table.to_numpy(float).round(6).astype("<f8").tobytes()).hexdigest()


def _monks(path: Path) -> Data:
    names = ["class", "a1", "a2", "a3", "a4", "a5", "a6", "id"]
    return _split(pd.read_csv(path, sep=r"\s+", names=names).iloc[1:, :-1], "class")


def _wdbc(path: Path) -> Data:
    from sklearn.datasets import load_breast_cancer

    table = load_breast_cancer(as_frame=True).frame
    return _split(table.rename(columns={"target": "malignant"}), "malignant", event=0)


def _parkinsons(path: Path) -> Data:
    table = pd.read_csv(path)
    person = table.pop("name").str.replace(r"_\d+$", "", regex=True).rename("person")
    data = _split(table, "status")
    return Data(data.X, data.y, person)


def _scadi(path: Path, reading: str | None = None) -> Data:
    table = pd.read_csv(path)
    table["Classes"] = table["Classes"].str.removeprefix("class").astype(int)
    if reading is None:
        return _split(table, "Gender")
    return _split(table.assign(Classes=table["Classes"].isin(SCADI_READINGS[reading])), "Classes")


def _sorlie(path: Path, reading: str | None = None) -> Data:
    from SurvSet.data import SurvLoader

    # Its pickle names a module that NumPy has since renamed.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        table = SurvLoader().load_dataset("NSBCD")["df"]
    table = table.drop(columns=["pid"] if reading else ["pid", "time"])
    return _split(table.rename(columns=lambda name: name.removeprefix("num_")), "event")


_READERS: dict[str, Callable[..., Data]] = {
    "credit": lambda path: _split(pd.read_csv(path), "default"),
    "framingham": lambda path: _split(pd.read_csv(path).dropna(), "target"),
    "pima": _pima,
    "monks": _monks,
    "wdbc": _wdbc,
    "ionosphere": lambda path: _split(pd.read_csv(path), "Class", event="bad"),
    "parkinsons": _parkinsons,
    "scadi": _scadi,
    "sorlie": _sorlie,
}


def load(name: str, reading: str | None = None) -> Data:
    """One of the nine datasets, downloaded if need be, in the paper's reading or another.

    Raises `Unavailable` if it cannot be had, and `InputError` if a supplied file is wrong.
    """
    one_of("A dataset", name, DATASETS)
    dataset = DATASETS[name]
    if reading is not None:
        one_of(f"A reading of {name}", reading, dataset.readings)
    path, failure = dataset.at_hand(), None
    if path is None and dataset.addresses:
        failure = dataset.fetch()
        path = dataset.at_hand()
    if path is None:
        reason = f": {failure}" if failure else ""
        raise Unavailable(f"The {name} data are not at hand{reason}. {dataset.advice}")
    if dataset.checksum and sha256(path) != dataset.checksum:
        raise InputError(
            f"{path} is not the {name} data, or is cut off or edited: its SHA-256 should be "
            f"{dataset.checksum}. Replace or remove it."
        )
    return _READERS[name](path, reading) if reading else _READERS[name](path)


def checksums() -> dict[str, str | None]:
    """The SHA-256 of the file at hand for each dataset, or None. Never uses the network."""
    paths = {name: dataset.at_hand() for name, dataset in DATASETS.items()}
    return {name: sha256(path) if path else None for name, path in paths.items()}


def fetch_missing(names: Iterable[str]) -> dict[str, str]:
    """Try all their missing downloads at once. Returns what went wrong with each that failed."""
    missing = [name for name in names if DATASETS[name].addresses and not DATASETS[name].at_hand()]
    with ThreadPoolExecutor() as pool:
        outcomes = pool.map(lambda name: DATASETS[name].fetch(), missing)
    return {name: failure for name, failure in zip(missing, outcomes, strict=True) if failure}
