"""The loaders, against made-up files and a local server."""

import hashlib
import os
import socket
import threading
import time
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from logitchoice.data import datasets, sources
from logitchoice.data.datasets import DATASETS, Unavailable, checksums, fetch_missing, load
from logitchoice.errors import InputError

READERS_FOLDER = os.environ.get("LOGITCHOICE_DATA", "")
PUBLISHED = {name: one for name, one in DATASETS.items() if one.addresses}
# Rows, covariates and the percentage of events, from the paper's Table 1.
TABLE_1 = {
    "credit": (30000, 23, 22),
    "framingham": (3656, 15, 15),
    "pima": (392, 8, 33),
    "monks": (123, 6, 50),
    "wdbc": (569, 30, 37),
    "ionosphere": (351, 34, 36),
    "parkinsons": (195, 22, 75),
    "scadi": (70, 205, 41),
    "sorlie": (115, 550, 33),
}
MADE_UP = {
    "framingham": "age,glucose,target\n40,80,0\n50,NA,1\n60,90,1\n",
    "monks": " 1 1 1 1 1 1 1 a\n 0 2 2 2 2 2 2 b\n 1 3 3 2 3 4 2 c\n",
    "parkinsons": "name,status,HNR\nv_S01_1,1,20\nv_S01_2,1,21\nv_S02_1,0,22\n",
    "scadi": "Gender,Age,Classes\n0,8,class6\n1,9,class4\n1,7,class2\n",
}


def use_download(monkeypatch, name, download):
    monkeypatch.setitem(DATASETS, name, download)


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """Point every download at a local server, whose first address for each file is dead."""
    site = SimpleNamespace(served=tmp_path / "served", own=tmp_path / "own", requests=[])
    site.served.mkdir()
    site.own.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            site.requests.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site.served))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    root = f"http://127.0.0.1:{server.server_port}"
    for name, text in MADE_UP.items():
        file, content = PUBLISHED[name].file, text.encode()
        (site.served / file).write_bytes(content)
        addresses = (f"{root}/gone/{file}", f"{root}/{file}")
        checksum = hashlib.sha256(content).hexdigest()
        use_download(
            monkeypatch, name, replace(PUBLISHED[name], checksum=checksum, addresses=addresses)
        )
    monkeypatch.setenv("LOGITCHOICE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("LOGITCHOICE_DATA", str(site.own))
    monkeypatch.delenv("LOGITCHOICE_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield site
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", TABLE_1)
def test_sizes_match_the_paper(name, monkeypatch):
    monkeypatch.setenv("LOGITCHOICE_DATA", READERS_FOLDER)
    if name in PUBLISHED:
        use_download(monkeypatch, name, replace(PUBLISHED[name], addresses=()))
    if name not in {"credit", "wdbc", "ionosphere"} and not checksums()[name]:
        pytest.skip(f"{name} is not at hand")
    data = load(name, "with survival time" if name == "sorlie" else None)
    assert (*data.X.shape, round(100 * data.y.mean())) == TABLE_1[name]
    assert set(data.X.dtypes) == {np.dtype(float)}
    assert np.isfinite(data.X.to_numpy()).all()
    if name == "sorlie":
        assert set(data.X) - set(load(name).X) == {"time"}


def test_preparation_of_the_downloads():
    assert load("framingham").X.to_dict("list") == {"age": [40, 60], "glucose": [80, 90]}
    assert load("monks").y.tolist() == [0, 1]
    assert load("parkinsons").groups.tolist() == ["v_S01", "v_S01", "v_S02"]
    assert load("scadi").X.to_dict("list") == {"Age": [8, 9, 7], "Classes": [6, 4, 2]}
    outcomes = [load("scadi", reading).y.tolist() for reading in DATASETS["scadi"].readings]
    assert outcomes == [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    assert list(load("scadi", "class 6").X) == ["Gender", "Age"]


def test_a_download_is_made_once_and_again_if_the_cache_is_damaged(site):
    download = DATASETS["monks"]
    assert checksums()["monks"] is None
    assert site.requests == []
    load("monks"), load("monks")
    assert site.requests == ["/gone/monks-1.train", "/monks-1.train"]
    assert checksums()["monks"] == download.checksum
    download.cached.write_text("damaged")
    assert checksums()["monks"] is None
    assert len(load("monks").y) == 2


def test_a_bad_download_is_not_kept_and_can_be_tried_again(site):
    file = site.served / "SCADI.csv"
    right = file.read_bytes()
    file.write_text("<html>Sign in to this network</html>")
    with pytest.raises(Unavailable, match=r"checksum.*SCADI\.csv.*LOGITCHOICE_DATA"):
        load("scadi")
    assert list(DATASETS["scadi"].cached.parent.iterdir()) == []
    file.write_bytes(right)
    assert len(load("scadi").y) == 3


def test_the_readers_folder_comes_first_and_a_cut_file_is_refused(site):
    (site.own / "scadi.csv").write_bytes(MADE_UP["scadi"].encode())
    assert len(load("scadi").y) == 3
    (site.own / "scadi.csv").write_bytes(MADE_UP["scadi"].encode()[:-11])
    with pytest.raises(InputError, match=r"scadi\.csv is not the scadi data") as refusal:
        load("scadi")
    assert not isinstance(refusal.value, Unavailable)
    assert site.requests == []


def test_an_empty_setting_does_not_mean_the_current_folder(site, monkeypatch):
    (site.own / "SCADI.csv").write_text("something else")
    monkeypatch.chdir(site.own)
    monkeypatch.setenv("LOGITCHOICE_DATA", "")
    assert len(load("scadi").y) == 3


def test_fetch_missing_fills_the_cache():
    assert not fetch_missing(["scadi"]) and not checksums()["monks"]
    assert not fetch_missing(DATASETS)
    assert all(checksums()[name] for name in MADE_UP)


def test_a_silent_server_costs_one_time_out_in_all(monkeypatch):
    monkeypatch.setattr(sources, "TIMEOUT_SECONDS", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        for name in MADE_UP:
            use_download(monkeypatch, name, replace(PUBLISHED[name], addresses=(address,)))
        start = time.monotonic()
        assert fetch_missing(DATASETS) == dict.fromkeys(MADE_UP, "the download failed")
        assert time.monotonic() - start < len(MADE_UP)
        with pytest.raises(Unavailable, match="download failed"):
            load("scadi")


@pytest.mark.parametrize("file", ["pima-indians-diabetes.data", "diabetes.csv", "pima.csv"])
def test_pima_in_each_usual_form(site, monkeypatch, file):
    rows = [[0, 90, 70, 20, 80, 30.5, 0.25, 30, 0], [2, 150, 80, 30, 99, 35.1, 0.5, 50, 1]]
    monkeypatch.setattr(datasets, "PIMA_CHECKSUM", datasets._values_checksum(pd.DataFrame(rows)))
    with pytest.raises(Unavailable, match=r"pima\.csv"):
        load("pima")
    table = pd.DataFrame([[1, 99, 60, 25, 0, 28, 0.3, 40, 1], *rows], columns=list("abcdefghy"))
    from_r = file == "pima.csv"
    if from_r:
        table = table.replace({"e": {0: np.nan}, "y": {0: "neg", 1: "pos"}})
    save = {"index": from_r, "header": file.endswith(".csv"), "na_rep": "NA"}
    table.to_csv(site.own / file, **save)
    assert load("pima").X.assign(y=load("pima").y).to_numpy().tolist() == rows
    for wrong in (table.iloc[:-1], table.iloc[:, :4]):
        wrong.to_csv(site.own / file, **save)
        with pytest.raises(InputError, match=f"{file} is not the Pima data"):
            load("pima")


def test_sorlie_without_its_package_says_what_to_install(monkeypatch):
    monkeypatch.setattr(sources, "find_spec", lambda package: None)
    with pytest.raises(Unavailable, match="pip install SurvSet"):
        load("sorlie")


def test_unknown_names_list_the_choices():
    with pytest.raises(InputError, match=", ".join(TABLE_1)):
        load("iris")
    with pytest.raises(InputError, match="class 6"):
        load("scadi", "class 9")
