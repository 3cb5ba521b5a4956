"""Proofs and exact answers for hinge losses. `csproof.oracle` judges implementations against them."""

from typing import TYPE_CHECKING

from .errors import InputError
from .lazy import lazy_names
from .results import Report, Result, Verdict

if TYPE_CHECKING:
    from .analysis import analyze
    from .book import report
    from .conditional import risk
    from .piecewise import derive
    from .theorems import prove

__all__ = ["InputError", "Report", "Result", "Verdict", "analyze", "derive", "prove", "report", "risk"]

__getattr__ = lazy_names(
    __name__,
    analyze=".analysis",
    derive=".piecewise",
    prove=".theorems",
    report=".book",
    risk=".conditional",
)
