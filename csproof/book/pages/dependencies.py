"""Which theorem rests on which."""

from collections.abc import Mapping

from ...theorems.session import Outcome
from ..content import Figure, Fold, Heading, Item, Items, Page, cited, joined, prose
from ..graph import graph_plot
from .chapters import slug
from .notation import Chapters


def dependencies_page(chapters: Chapters, outcomes: Mapping[str, Outcome]) -> Page:
    """Each of the outcomes comes after those that it depends on."""
    blocks = prose(
        """A line leaves a theorem just below its name, runs down, and ends in an arrow at each theorem
        whose proof cites it. So to find what a theorem rests on, follow its arrow back and up. An arrow
        that a chain of others implies is left out; the lists have them all. Names in grey belong to other
        chapters. The graph of the whole book comes last."""
    )
    for title, chapter in chapters.items():
        own = {outcome.entry.name: outcome.depends_on for outcome in chapter}
        borrowed = [
            name for name in outcomes if name not in own and any(name in uses for uses in own.values())
        ]
        uses = dict.fromkeys(borrowed, ()) | {name: own[name] for name in outcomes if name in own}
        description = f"The graph of dependencies of the chapter “{title}”. The list below says the same."
        items = [
            Item([cited(name), " cites ", *(joined(list(map(cited, own[name]))) or ["nothing"])])
            for name in own
        ]
        blocks += [
            Heading(title),
            Figure(f"graph-{slug(title)}", description, [], graph_plot(uses, borrowed)),
            Fold("As a list of links", [Items(items)]),
        ]
    whole = graph_plot({name: outcome.depends_on for name, outcome in outcomes.items()})
    blocks += [
        Heading("The whole book"),
        Figure("graph", "The graph of dependencies of all theorems.", [], whole),
    ]
    return Page("dependencies", "The graph of dependencies", blocks)
