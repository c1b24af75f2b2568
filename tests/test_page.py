"""What chapters show and save, and that a user's text stays text."""

import base64
import csv
import io

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from logitchoice_book import page
from logitchoice_book.text import words

AWKWARD = ['<b>"dose"</b>', "$a$ and $b$", "*x* _y_ `z` [a](b)", "www.example.org", "a\n\n# b"]


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(page, "display", lambda shown, **how: outputs.append((shown, how)))
    return outputs


def table_of(shown, frame, *formats):
    page.table(frame, "name", AWKWARD[0], *formats)
    return parse(shown[-1][0]["text/html"])


def parse(html):
    return BeautifulSoup(html, "html.parser")


def download(soup, suffix="csv"):
    content = base64.b64decode(soup.select_one(f"a[download$={suffix}]")["href"].split(",")[1])
    text = content.decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline=""))) if suffix == "csv" else text


def test_a_figure_is_an_ordinary_image_that_is_the_same_each_time_and_is_shown_once(shown):
    for _ in range(2):
        figure, axes = plt.subplots()
        axes.plot([1, 3, 2], "o-")
        page.figure(figure, "name", AWKWARD[0], AWKWARD[1])
        assert not plt.fignum_exists(figure.number)
    assert shown[:2] == shown[2:] and set(shown[0][0]) == {"image/png", "image/svg+xml"}
    assert base64.b64decode(shown[0][1]["metadata"]["logitchoice"]["pdf"]).startswith(b"%PDF")
    assert "<b>" not in shown[1][0]["text/markdown"]


def test_a_table_escapes_cells_headers_and_index(shown):
    text = AWKWARD[0] + " 5% & $x_1$"
    soup = table_of(shown, pd.DataFrame({text: [text]}, index=pd.Index([text], name=text)))
    assert [cell.text for cell in soup(["th", "td"])] == [text] * 4
    assert not soup("b") and "mathjax_ignore" in soup.div["class"]
    assert download(soup, "tex").count(r"5\% \& \$x\_1\$") == 4


def test_a_table_is_rounded_but_its_download_is_not(shown):
    frame = pd.DataFrame({"n": [100, 200], "gini": [-0.00001, None], "share": [0.256, 0.5]})
    soup = table_of(shown, frame, {"share": "{:.0%}"})
    assert [cell.text for cell in soup("td")] == ["100", "0.000", "26%", "200", "–", "50%"]
    assert download(soup)[1] == ["100", "-1e-05", "0.256"]


def test_csv_defuses_formulas_and_keeps_negative_numbers(shown):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "+A1", "\t=1", "-0.5", "-1e-3", "a\r=1"]
    soup = table_of(shown, pd.DataFrame({"=name": pd.Categorical(cells), "x": -1.5}))
    names, numbers = zip(*download(soup), strict=True)
    assert list(names) == ["'" + cell for cell in ["=name", *cells[:5]]] + cells[5:]
    assert set(numbers[1:]) == {"-1.5"}


@pytest.mark.parametrize("text", AWKWARD)
def test_literal_text_survives_markdown(shown, text):
    page.note(f"Kept {words.literal(text)}")
    soup = parse(MarkdownIt("gfm-like").use(dollarmath_plugin).render(shown[0][0].data))
    assert [tag.name for tag in soup()] == ["div", "p", "span"]
    assert soup.span.text == " ".join(text.split())


def test_save_writes_only_inside_a_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"failed": pd.array([1, None], dtype="Int64"), "ok": [True, False]})
    page.save("selection", frame)
    assert not list(tmp_path.iterdir())
    monkeypatch.setenv("LOGITCHOICE_RESULTS", str(tmp_path))
    page.save("selection", frame)
    page.save("selection", frame.iloc[:0])
    tables = [path.read_text().split() for path in sorted(tmp_path.iterdir())]
    assert tables == [["failed,ok", "1,True", ",False"], ["failed,ok"]]


def test_a_table_may_have_no_rows(shown):
    soup = table_of(shown, pd.DataFrame({"dataset": [], "gini": []}))
    assert [cell.text for cell in soup("th")] == ["dataset", "gini"] and not soup("td")
