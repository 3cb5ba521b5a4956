"""The proofs as a book. Only `report` is public.

`pages` turns what was proved into the blocks of `content`, which `as_html` and `as_markdown` write out.
A formula passes through `latex`, `outline` and `breaks`; a new symbol gets its notation in `signs`, or else
is written as a call. A figure is exact data from `plots` or `graph`, which only `drawing` hands
to matplotlib.
"""

from .command import report

__all__ = ["report"]
