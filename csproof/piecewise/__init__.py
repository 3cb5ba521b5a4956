"""The conditional risk as a piecewise expression: SymPy derives it, and z3 confirms it."""

from .cells import Piece, pieces
from .derivation import Derivation, derive

__all__ = ["Derivation", "Piece", "derive", "pieces"]
