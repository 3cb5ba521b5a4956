"""z3's check of derived pieces against the loss's own definition."""

from collections.abc import Sequence

from ..deadline import Deadline, progress
from ..losses import Loss
from ..polyhedral.judge import Judge, LossJudge, affine, all_of, any_of, compared, names
from .cells import Piece


def confirm_pieces(loss: Loss, classes: int, pieces: Sequence[Piece], deadline: Deadline) -> None:
    """On its region, a piece has each label's loss right, and so the risk for every p."""
    judge = LossJudge(loss, classes, deadline)
    for done, piece in enumerate(pieces):
        progress(f"confirming piece {done + 1} of {len(pieces)}")
        powers = (" ".join([affine(base.row, "s")] * piece.power) for base in piece.losses)
        judge.confirm(all_of(f"(= l{y} (* 1.0 {power}))" for y, power in enumerate(powers)), _region(piece))


def confirm_cover(classes: int, pieces: Sequence[Piece], deadline: Deadline) -> None:
    """All scores lie in some region.

    z3 is slow to find the split into cases by itself: which score is the highest, and which the next.
    """
    progress("confirming that the pieces cover all scores")
    labels = set(range(classes))
    order, uncovered = (Judge(names("s", classes), deadline) for _ in range(2))
    uncovered.assume(f"(not {any_of(map(_region, pieces))})")
    order.confirm(any_of(_highest(top, labels) for top in labels))
    for top in labels:
        rest = labels - {top}
        order.confirm(any_of(_highest(second, rest) for second in rest))
        for second in rest:
            uncovered.confirm("false", _highest(top, labels), _highest(second, rest))


def _highest(label: int, among: set[int]) -> str:
    return all_of(f"(>= s{label} s{other})" for other in among)


def _region(piece: Piece) -> str:
    return all_of(compared(side.row, "s") for side in piece.region)
