"""Judges losses, subgradients, trainers and trained models against the theorems of csproof."""

from typing import TYPE_CHECKING

from csproof.lazy import lazy_names

if TYPE_CHECKING:
    from .certificates import certify
    from .checks import check

__all__ = ["certify", "check"]

__getattr__ = lazy_names(__name__, certify=".certificates", check=".checks")
