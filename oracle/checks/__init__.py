"""Judges a target: a package of checks for each kind, and what they share."""

from .entry import check

__all__ = ["check"]
