"""Checks of a regularised objective: its value and its gradient in the weights."""
