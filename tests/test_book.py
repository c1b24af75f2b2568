"""The real book, built with --quick. Where there is a Chromium, it is read at a phone's width."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

import logitchoice as lc
from logitchoice.labels import label
from logitchoice_book.papers.aims import SETTINGS
from logitchoice_book.sources import book_root, read_chapters, read_pages

NAMES = "chromium", "chromium-browser", "google-chrome"
CHROMIUM = next(filter(None, map(shutil.which, NAMES)), None)
pytestmark = pytest.mark.slow

HARMLESS = "THEBE_JS_URL"  # the theme declares it twice
LEFTOVERS = re.compile(
    r"Traceback \(most recent|\w+Warning:|\d(?:it/s|s/it)\]|<Figure size|<Axes"
    r"|(?<!np\.)\bnan\b|appears here at"
)
LOCAL_PATHS = [str(book_root()), sys.prefix + os.sep, tempfile.gettempdir() + os.sep]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def logitchoice(out, *arguments):
    command = [sys.executable, "-m", "logitchoice_book.cli", *arguments, "--out", out]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0 and "Messages from" not in done.stderr, done.stderr
    return out / "html"


@pytest.fixture(scope="session")
def html(tmp_path_factory):
    return logitchoice(
        tmp_path_factory.mktemp("book"), "build", "--quick", *["--pdf"] * bool(CHROMIUM)
    )


@pytest.fixture(scope="session")
def address(html):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=html)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def phone(address):
    if not CHROMIUM:
        pytest.skip("this test needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_context(viewport={"width": 390, "height": 800}, base_url=address)
        browser.close()


@pytest.fixture
def page(phone, address):
    """A tab that fails its test on an outside request, a missing file or a script error."""
    page, problems = phone.new_page(), []

    def refuse(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(re.compile(f"^(?!{re.escape(address)})"), refuse)
    page.on("response", lambda reply: reply.status < 400 or problems.append(reply.url))
    page.on("pageerror", lambda error: HARMLESS in str(error) or problems.append(str(error)))
    yield page
    page.close()
    assert not [problem for problem in problems if not problem.endswith("/favicon.ico")]


@cache
def parsed(file):
    return BeautifulSoup(file.read_text("utf-8"), "html.parser")


@pytest.mark.parametrize("name", read_pages())
def test_a_page_reads_well_on_a_phone(page, name):
    page.goto(f"{name}.html")
    page.evaluate("window.MathJax?.startup?.promise")
    expect(page.locator("article .math:not(:has(mjx-container))")).to_have_count(0)
    # MathJax shows an unknown command in red rather than as an error.
    assert not page.locator('mjx-merror, mjx-mtext[style*="red"]').all_text_contents()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert not page.locator('article img:not([alt]), article img[alt=""]').count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not LEFTOVERS.findall(page.locator("article").inner_text())


@pytest.mark.parametrize("name", read_pages())
def test_links_lead_somewhere_and_no_local_path_shows(html, name):
    file = html / f"{name}.html"
    for link in parsed(file).select("a[href]"):
        url = urlsplit(link["href"])
        if not url.scheme:
            target = html / unquote(url.path) if url.path else file
            assert target.is_file(), link["href"]
            assert not url.fragment or parsed(target).find(id=unquote(url.fragment)), link["href"]
    for text in (path.read_text("utf-8") for path in [file, *html.glob(f"_sources/{name}.*")]):
        text = re.sub(r"base64,[\w+/=]+", "", text)
        assert not [path for path in LOCAL_PATHS if path in text]


def test_each_chapter_offers_its_notebook(html):
    for name in read_chapters():
        assert parsed(html / f"{name}.html").select(f'a[href="_sources/{name}.ipynb"]'), name


def test_the_sidebar_opens_and_leads_to_a_chapter(page):
    page.goto("index.html")
    link = page.locator('.bd-sidenav a[href="methods.html"]')
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").click()
    link.click()
    page.wait_for_url("**/methods.html")


def test_search_finds_a_chapter(page):
    page.goto("index.html")
    page.locator("button.search-button__button:visible").last.click()
    page.locator("input[type=search]:visible").fill("lasso")
    page.keyboard.press("Enter")
    expect(page.locator('#search-results a[href^="methods.html"]').first).to_be_visible()


@pytest.mark.parametrize("name", read_chapters())
def test_a_downloaded_notebook_is_plain_markdown_and_says_what_to_install(html, name):
    cells = nbformat.read(html / "_sources" / f"{name}.ipynb", 4).cells
    texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    texts += [output.get("data", {}).get("text/markdown", "") for output in outputs]
    assert "pip install" in cells[0].source
    assert not re.findall(r"\{(?:cite|term|numref)\W.*|:::.*|\.md[)#]", "\n".join(texts))


def test_figures_and_tables_are_numbered_and_can_be_taken_away(html):
    names = []
    for name in read_chapters():
        for result in parsed(html / f"{name}.html").select(".result"):
            assert re.match(r"(Figure|Table) \d", result.select_one(".caption-number").text)
            offered = [link.text for link in result.select(".downloads a")]
            assert offered == (["SVG", "PDF"] if result.name == "figure" else ["CSV", "LaTeX"])
            names += [result["id"]] * (result.name == "figure")
    files = sorted(path.name for path in (html.parent / "figures").iterdir())
    assert len(names) > 30 and files == sorted(
        f"{n}.{kind}" for n in names for kind in ("pdf", "svg")
    )


def test_each_claim_links_to_its_own_statement(page, html):
    claims = pd.read_csv(html.parent / "results" / "claims.csv")
    assert len(claims) > 35 and claims["anchor"].is_unique
    for claim in claims.itertuples():
        box = parsed(html / f"{claim.chapter}.html").find(id=claim.anchor)
        assert claim.claim in box.text.replace("’", "'") and claim.verdict in box.text
        assert parsed(html / "scorecard.html").find(href=f"{claim.chapter}.html#{claim.anchor}")
    page.goto("scorecard.html")
    page.locator('a[href$="#claim-real-spread"]').click()
    expect(page.locator("#claim-real-spread")).to_be_in_viewport()


@pytest.mark.parametrize("name", [*read_chapters(), "provenance"])
def test_a_wide_table_says_that_it_scrolls_and_keeps_its_row_labels_in_view(page, name):
    page.goto(f"{name}.html")
    page.evaluate("document.querySelectorAll('.result-table details').forEach(d => d.open = true)")
    for box in page.locator(".scroller").all():
        wide = box.evaluate("box => (box.scrollLeft = 1000, box.scrollWidth > box.clientWidth + 1)")
        cue = box.locator("xpath=preceding-sibling::div[@class='scroll-cue']")
        expect(cue).to_be_visible(visible=wide)
        cells = box.locator("tbody tr").first.locator("td")
        frame, first, last = (one.bounding_box() for one in (box, cells.first, cells.last))
        assert first["x"] >= frame["x"] - 1 and first["width"] < 0.7 * frame["width"]
        assert last["x"] + last["width"] <= frame["x"] + frame["width"] + 1


def test_the_explorer_follows_its_controls_also_after_back(page):
    page.goto("appendix-scenarios.html")
    explorer, winner = page.locator("#frontier-explorer"), page.locator("#frontier-winner")
    explorer.locator("[name=phi]").press("Home")
    expect(winner).to_contain_text("“Keep no term” has the lowest loss at φ = 0.00")
    explorer.locator("[name=phi]").press("End")
    explorer.locator("[name=effect]").select_option("0.3")
    explorer.locator("[name=n]").select_option("200")
    expect(winner).to_contain_text("effect of 0.3 and 200 rows")
    assert len(explorer.locator("polyline").first.get_attribute("points").split()) > 5
    expect(explorer.locator("[data-bars]")).to_contain_text("MDL")
    explorer.locator("[name=without]").check()
    expect(explorer.locator("[data-bars]")).not_to_contain_text("MDL")
    explorer.locator("[name=scenario]").select_option("Two effects")
    explorer.locator("[name=n]").select_option("350")
    before = winner.text_content()
    page.locator('article a[href="theory.html"]').first.click()
    page.go_back()
    expect(explorer.locator("[name=scenario]")).to_have_value("Two effects")
    expect(winner).to_have_text(before)


def test_each_control_of_the_atlas_finds_its_values_in_the_csv(page, html, capsys):
    atlas = pd.read_csv(html.parent / "results" / "atlas.csv").set_index(SETTINGS).sort_index()
    page.goto("atlas.html")
    controls = {name: page.locator(f"#atlas-lookup [name={name}]") for name in SETTINGS}
    for name in SETTINGS:
        for at in 0, -1:
            controls[name].select_option(controls[name].locator("option").all_inner_texts()[at])
            rows = atlas.loc[[tuple(float(one.input_value()) for one in controls.values())]]
            cells = page.locator("#atlas-values [data-strategy]").all_inner_texts()
            expected = rows.drop(columns="strategy").to_numpy().ravel()
            shown = [float(cell.replace("–", "nan")) for cell in cells]
            assert shown == pytest.approx(expected, abs=1e-9, nan_ok=True)
            best = rows.set_index("strategy")["gini"]
            winners = [f"aim: {label(one)}." for one in best.index[best == best.max()]]
            assert any(one in page.locator("#atlas-advice").inner_text() for one in winners)
    controls["real_terms"].select_option("1")
    page.locator("#atlas-lookup [name=aim]").select_option("few false alarms")
    expect(page.locator("#atlas-advice")).not_to_contain_text(re.compile("Ridge|Full"))
    exec(page.locator("#atlas-code").inner_text().replace("replicates=200", "replicates=2"))
    assert "step_bic" in capsys.readouterr().out


def test_printing_a_page_opens_its_tables_on_white(page):
    page.emulate_media(color_scheme="dark")
    page.goto("main-results.html")
    page.evaluate("window.dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    box = page.locator("#main-published-values .scroller")
    expect(box.locator("tbody tr")).to_have_count(81)
    assert box.evaluate("box => box.clientHeight > 1000 && box.scrollHeight <= box.clientHeight")
    assert page.evaluate("document.documentElement.dataset.theme") == "light"


def test_the_pdf_has_its_title_page_contents_and_the_last_row_of_each_long_table(html):
    if not CHROMIUM:
        pytest.skip("this test needs chromium on PATH")
    texts = (one.extract_text() for one in PdfReader(html.parent / "book.pdf").pages)
    pages = ["".join(normalize("NFKC", text).split()) for text in texts]  # without ligatures
    assert f"Version{lc.__version__},commit" in pages[0]
    start = int(re.search(r"Thescorecard(\d+?)\d\.", pages[1])[1])
    assert f"{start}8.Thescorecard" in pages[start - 1][:30]  # the page's number is read first
    text, long = "".join(pages), 0
    for name in read_pages():
        for body in parsed(html / f"{name}.html").select(".scroller tbody"):
            if len(body("tr")) > 15:
                long += 1
                assert "".join(body("tr")[-1].text.split()) in text, name
    assert long > 8 and r"\frac" not in text and "CCBY4.0" in text
    assert parsed(html / "index.html").find(href="book.pdf") and (html / "book.pdf").exists()


def test_a_rerun_says_what_changed_what_moved_and_leads_to_the_methods(tmp_path):
    settings = "--set", "effect=0.3", "--set", "replicates=500", "--set", "sample_sizes=[100,77]"
    html = logitchoice(tmp_path, "run", "main-results", *settings)
    article = parsed(html / "main-results.html").article
    opening = article.select_one("#rerun")
    assert "effect is 0.3, where the book has 0.45" in opening.text
    rows = [[cell.text for cell in row("td")] for row in opening.select("tbody tr")]
    (row,) = (row for row in rows if row[0] == "Main · 100 · AIC · Sensitivity-2")
    assert len(rows) == 27 and row[1] == "0.560" and float(row[3]) < float(row[2]) - 0.1
    assert all("effect = 0.3" in one.text for one in article.select(".caption-text"))
    assert "Of the 9 published values" in article.text  # only specificity is still the paper's
    assert set(pd.read_csv(tmp_path / "results/claims.csv")["verdict"]) == {
        "holds",
        "cannot be checked",
    }
    for target in "methods.html", "algorithm-1.html", "glossary.html#term-Specificity":
        assert article.find(href=target) and (html / target.partition("#")[0]).exists()
