"""The trusted check must reject each kind of wrong answer that a search could give it."""

from dataclasses import replace
from fractions import Fraction

import pytest

from csproof import analyze
from csproof.analysis import command
from csproof.analysis.theorem import Calibration, Prediction

WEIGHTED = "(y + 1) * sum(max(0, 1 + s[j] - s[y]) for j in range(K) if j != y)"
THIRDS = (Fraction(1, 3),) * 3


def tampered(monkeypatch, search, change, loss, **options):
    """The names of the claims that are not confirmed when a search's answer is changed."""
    honest = getattr(command, search)
    monkeypatch.setattr(command, search, lambda *arguments: change(honest(*arguments)))
    analysis = analyze(loss, classes=3, **options)
    assert analysis.exit_code == 3
    return analysis, [result.name for result in analysis.results if not result.ok]


def first_cell(change):
    return lambda theorem: replace(theorem, cells=(change(theorem.cells[0]), *theorem.cells[1:]))


@pytest.mark.parametrize("loss", ["weston-watkins", WEIGHTED])
@pytest.mark.parametrize(
    ("change", "claim"),
    [
        (first_cell(lambda cell: replace(cell, losses=tuple(x - 1 for x in cell.losses))), "attained"),
        (first_cell(lambda cell: replace(cell, corners=cell.corners[1:])), "minimum_risk"),
        (first_cell(lambda cell: replace(cell, region=())), "minimum_risk"),
        (lambda theorem: replace(theorem, cells=theorem.cells[1:]), "regions"),
        (lambda theorem: replace(theorem, cells=theorem.cells + theorem.cells[:1]), "regions"),
    ],
)
def test_a_wrong_theorem(monkeypatch, loss, change, claim):
    analysis, failed = tampered(monkeypatch, "find_theorem", change, loss)
    assert failed == [f"analyze.{claim}"]
    assert (analysis.pieces, analysis.closed_form, analysis.calibrated) == ((), None, None)


def test_scores_that_are_not_the_best(monkeypatch):
    worse = first_cell(lambda cell: replace(cell, scores=(0, 0, 0), losses=(2, 2, 2)))
    assert tampered(monkeypatch, "find_theorem", worse, "weston-watkins")[1] == ["analyze.minimum_risk"]


def test_a_piece_whose_region_has_no_interior(monkeypatch):
    def add(theorem):
        walls = ((1, -1, 0), (1, 0, -1), (0, 1, -1), (-1, 1, 0), (-1, 0, 1), (0, -1, 1))
        point = replace(theorem.cells[0], scores=(0, 0, 0), losses=(2, 2, 2), region=walls, corners=(THIRDS,))
        return replace(theorem, cells=(*theorem.cells, point))

    # The piece is the minimum at that one point, so the check of the regions must reject it unaided.
    monkeypatch.setattr(command.Confirmation, "lower_bound", lambda self, theorem: None)
    assert tampered(monkeypatch, "find_theorem", add, "weston-watkins")[1] == ["analyze.regions"]


@pytest.mark.parametrize(
    ("loss", "change", "claim"),
    [
        ("lee-lin-wahba", lambda found: found._replace(constant=Fraction(99, 100)), "regret_bound"),
        ("lee-lin-wahba", lambda found: found._replace(constant=Fraction(0)), "regret_bound"),
        ("lee-lin-wahba", lambda found: found._replace(constant=Fraction(101, 100)), "best_constant"),
        ("lee-lin-wahba", lambda found: found._replace(constant=None), "not_calibrated"),
        ("lee-lin-wahba", lambda _: Calibration(None, Prediction(THIRDS, (0, 0, 0), 2)), "not_calibrated"),
        ("crammer-singer", lambda found: found._replace(constant=Fraction(10**9)), "regret_bound"),
        (
            "crammer-singer",
            lambda _: Calibration(None, Prediction((1, 0, 0), (1, 0, 0), 2)),
            "not_calibrated",
        ),
    ],
)
def test_a_wrong_calibration(monkeypatch, loss, change, claim):
    analysis, failed = tampered(monkeypatch, "find_calibration", change, loss)
    assert failed == [f"analyze.{claim}"]
    assert (analysis.regret_constant, analysis.witness) == (None, None)


@pytest.mark.parametrize(
    "change",
    [
        lambda found: found._replace(minimum=found.minimum + Fraction(1, 10**9)),
        lambda found: found._replace(minimum=found.minimum - Fraction(1, 10**9)),
        lambda found: found._replace(minimum=Fraction(0), equations=((0, 0, 0, 1),)),
        lambda found: found._replace(inequalities=found.inequalities[1:]),
        lambda found: found._replace(equations=found.equations + found.inequalities[:1]),
    ],
)
def test_a_wrong_set_of_minimizers(monkeypatch, change):
    analysis, failed = tampered(monkeypatch, "find_minimizers", change, "crammer-singer", p="0.5,0.3,0.2")
    assert (failed, analysis.minimum) == (["analyze.minimizers"], None)
