"""What a page can hold, whatever its format. A plain string is always text, never markup."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias
from unicodedata import normalize

from .shapes import Plot


@dataclass(frozen=True)
class Math:
    tex: str


@dataclass(frozen=True)
class Styled:
    tag: Literal["code", "strong"]
    text: str


@dataclass(frozen=True)
class Script:
    tag: Literal["sub", "sup"]
    text: Text


@dataclass(frozen=True)
class Link:
    label: str | Styled
    target: str
    """The anchor of a heading, or the name of a page."""


Inline: TypeAlias = str | Math | Styled | Script | Link
Text: TypeAlias = Sequence[Inline]


@dataclass(frozen=True)
class Heading:
    title: str | Styled
    anchor: str = ""
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: Text
    aside: bool = False
    """Whether it is small print."""


@dataclass(frozen=True)
class Item:
    text: Text
    below: Sequence[Block] = ()


@dataclass(frozen=True)
class Items:
    items: Sequence[Item]
    numbered: bool = False


@dataclass(frozen=True)
class Table:
    head: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Panel:
    kind: Literal["proved", "false", "definition"]
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Fold:
    summary: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Figure:
    name: str
    description: str
    """For a reader who cannot see it."""
    caption: Text
    plot: Plot

    @property
    def path(self) -> str:
        return f"figures/{self.name}.svg"


Block: TypeAlias = Heading | Paragraph | Items | Table | Panel | Fold | Figure


@dataclass(frozen=True)
class Page:
    name: str
    title: str
    blocks: Sequence[Block]


def blocks_in(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Panel | Fold):
            yield from blocks_in(block.blocks)
        elif isinstance(block, Items):
            yield from blocks_in([inner for item in block.items for inner in item.below])


def anchors(pages: Sequence[Page]) -> dict[str, tuple[Page, Heading | None]]:
    """Where each target of a link lies."""
    found: dict[str, tuple[Page, Heading | None]] = {page.name: (page, None) for page in pages}
    for page in pages:
        for block in blocks_in(page.blocks):
            if isinstance(block, Heading) and block.anchor:
                if block.anchor in found:
                    raise ValueError(f"two places in the book are called {block.anchor}")
                found[block.anchor] = page, block
    return found


def neighbours(pages: Sequence[Page], number: int) -> list[Link]:
    """The ways out of a page: to the first, the previous and the next."""
    links = [Link("Contents", pages[0].name)] if number else []
    links += [Link(f"← {page.title}", page.name) for page in pages[max(1, number - 1) : number]]
    return links + [Link(f"{page.title} →", page.name) for page in pages[number + 1 : number + 2]]


def cited(name: str) -> Link:
    return Link(Styled("code", name), name)


def joined(parts: Sequence[Inline], separator: str = ", ") -> list[Inline]:
    return [each for part in parts for each in (separator, part)][1:]


_SUBSCRIPT = re.compile(r"(?<![A-Za-z_.])([^\W\d_])_(?:\{([^}]+)\}|([A-Za-z0-9]+))|ᵀ|[₀-₉₊]")


def words(sentence: str) -> list[Inline]:
    """A sentence of the catalogue, in which p_max and Σ_{j≠y} have subscripts and all else is text."""
    parts: list[Inline] = []
    end = 0
    for match in _SUBSCRIPT.finditer(sentence):
        # Few fonts have the raised and lowered characters, so those become ordinary ones.
        inner = match[2] or match[3] or normalize("NFKC", match[0])
        script = Script("sup" if match[0] == "ᵀ" else "sub", words(inner))
        parts += [sentence[end : match.start()] + (match[1] or ""), script]
        end = match.end()
    return [*parts, sentence[end:]]


_MARKUP = re.compile(r"\$(.+?)\$|`(.+?)`|\*\*(.+?)\*\*|\[\[(.+?)(?:\|(.+?))?\]\]")


def written(source: str) -> list[Inline]:
    """The book's own prose, with $tex$, `code`, **strong**, [[theorem]] and [[target|label]]."""
    source, end = " ".join(source.split()), 0
    parts: list[Inline] = []
    for match in _MARKUP.finditer(source):
        tex, code, strong, target, label = match.groups()
        parts.append(source[end : match.start()])
        if target:
            parts.append(Link(label, target) if label else cited(target))
        else:
            parts.append(Math(tex) if tex else Styled("code", code) if code else Styled("strong", strong))
        end = match.end()
    return [*parts, source[end:]]


def prose(source: str) -> list[Block]:
    """Paragraphs of `written` text, with an empty line between them."""
    return [Paragraph(written(part)) for part in re.split(r"\n\s*\n", source.strip())]


def bullets(*sources: str) -> Items:
    return Items([Item(written(source)) for source in sources])
