"""One PDF: Jupyter Book's pages, joined and printed by the reader's Chromium or Chrome.

Its own pdfhtml builder downloads a browser, and gives no title page or page numbers.
"""

import os
import shutil
import subprocess
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup
from pypdf import PdfReader

from logitchoice.errors import InputError
from logitchoice_book.building import BuildError, addresses

BROWSERS = (
    "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
)  # fmt: skip
FLAGS = """--headless --disable-gpu --no-first-run --disable-background-networking --disable-sync
    --disable-component-update --no-pdf-header-footer --generate-pdf-document-outline
    --virtual-time-budget=120000"""


def find_browser() -> str:
    named = os.environ.get("LOGITCHOICE_BROWSER")
    for name in [named] if named else BROWSERS:
        if path := shutil.which(os.path.expandvars(name)):
            return path
    raise InputError(
        "--pdf needs Chromium or Google Chrome, and neither was found. Install one, or set "
        "LOGITCHOICE_BROWSER to its path."
    )


def write(stage: Path, names: list[str], record: Mapping[str, Any]) -> None:
    """Print these pages of stage/html to stage/book.pdf."""
    pages = {
        name: BeautifulSoup((stage / "html" / f"{name}.html").read_bytes(), "html.parser")
        for name in names
    }
    with_maths = next((page for page in pages.values() if page.select(".math")), pages[names[0]])
    mathjax = 'head script:-soup-contains("MathJax"), head script[src*="tex-"]'
    head = with_maths.select(f"head link[rel=stylesheet], {mathjax}")
    titles = {name: page.select("article h1")[0].text.rstrip("#") for name, page in pages.items()}
    body = "".join(_article(name, pages) for name in names)
    facts = [f"Version {record['version']}, commit {record['commit'] or 'unknown'}"]
    facts += [f"Built on {record['started'][:10]}", addresses.repository() or ""]
    facts += ["A quick build, whose numbers are rough"] if record["quick"] else []
    title = "Choosing a logistic regression model" if names[0] == "index" else titles[names[0]]

    joined, places = stage / "html" / "print.html", dict.fromkeys(names, 0)
    for _ in range(2):  # the first printing shows on which page each chapter starts
        contents = "".join(
            f'<a href="#{name}"><span>{escape(titles[name])}</span><span>{places[name]}</span></a>'
            for name in names
        )
        joined.write_text(
            f'<!DOCTYPE html><html lang="en" data-theme="light"><head><meta charset="utf-8">'
            f"<title>{escape(title)}</title>{''.join(map(str, head))}</head>"
            f'<body class="book-pdf"><div class="bd-content"><div class="title-page">'
            f"<h1>{escape(title)}</h1><p>The logitchoice contributors</p>"
            f"<p>{'<br>'.join(map(escape, facts))}</p></div>"
            f'<div class="pdf-contents"><h1>Contents</h1>{contents}</div>{body}</div>',
            "utf-8",
        )
        reader = _print(joined, stage / "book.pdf")
        starts = {str(key).lstrip("/"): start for key, start in reader.named_destinations.items()}
        places = {
            name: 1 + (reader.get_destination_page_number(starts[name]) or 0) for name in names
        }
    joined.unlink()
    shutil.copyfile(stage / "book.pdf", stage / "html" / "book.pdf")


def _article(name: str, pages: Mapping[str, BeautifulSoup]) -> str:
    """One page's text, unfolded, with anchors and links that work within the one document."""
    article = pages[name].select("article.bd-article")[0]
    for element in article.select("details.hide, .headerlink, .downloads, .viewcode-link"):
        element.decompose()
    for element in article.select("details"):
        element["open"] = ""
    for element in article.select("[id]:not(.widget, .widget *)"):
        element["id"] = f"{name}.{element['id']}"
    for link in article.select("a[href]:not([href*=':'])"):
        file, _, anchor = str(link["href"]).partition("#")
        page = file.removesuffix(".html") or name
        if page in pages:
            link["href"] = f"#{page}.{anchor}" if anchor else f"#{page}"
        else:
            link.unwrap()
    article["id"] = name
    return str(article)


def _print(page: Path, pdf: Path) -> PdfReader:
    command = [find_browser(), *FLAGS.split(), f"--user-data-dir={pdf.with_name('browser')}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # it refuses to start as root otherwise
    done = subprocess.run([*command, f"--print-to-pdf={pdf}", page.as_uri()], capture_output=True)
    if done.returncode or not pdf.exists():
        raise BuildError(f"The browser could not print.\n{done.stderr.decode(errors='replace')}")
    return PdfReader(pdf)
