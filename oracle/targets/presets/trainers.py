"""Presets for the trainers of well-known libraries."""

from .preset import Preset

TRAINERS: tuple[Preset, ...] = ()
