"""The README and the pages of docs/, as GitHub's parser reads them."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]


@dataclass(frozen=True)
class Block:
    place: str
    kind: str  # The first word after the fence.
    note: str  # The rest of that line.
    text: str


@cache
def document(page):
    return ElementTree.fromstring(
        subprocess.check_output(["cmark-gfm", "-e", "table", "--to", "xml", "--sourcepos", page]))


def elements(page, *tags):
    return [element for tag in tags for element in document(page).iterfind(".//{*}" + tag)]


def place(page, element):
    return f"{page.relative_to(ROOT)}:{element.get('sourcepos').partition(':')[0]}"


def blocks(page):
    for element in elements(page, "code_block"):
        kind, _, note = element.get("info", "").partition(" ")
        yield Block(place(page, element), kind, note, element.text)


def links(page):
    """The place and the destination of each link and image."""
    return [(place(page, link), link.get("destination"))
            for link in elements(page, "link", "image")]


def anchors(page):
    """The names that GitHub gives to the headings."""
    titles = ("".join(part.text or "" for part in heading)
              for heading in elements(page, "heading"))
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
