"""The manual's pages, their examples and their headings."""

import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]

_BLOCK = re.compile(r"^ *```(.*)\n((?:.*\n)*?) *```$", re.MULTILINE)


@dataclass
class Block:
    page: str
    line: int
    language: str
    code: str


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, *languages):
    """Those in these languages, or all."""
    whole = text(page)
    found = [
        Block(page, whole.count("\n", 0, match.start(2)) + 1, *match.groups())
        for match in _BLOCK.finditer(whole)
    ]
    return [block for block in found if not languages or block.language in languages]


def prose(page):
    return _BLOCK.sub("", text(page))


def links(page):
    """The path and the anchor of each link within the repository."""
    for target in re.findall(r"\]\(([^)]*)\)", prose(page)):
        if not target.startswith("https://"):
            path, _, anchor = target.partition("#")
            yield ((ROOT / page).parent / path).resolve() if path else ROOT / page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
