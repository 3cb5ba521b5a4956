"""Checks of a loss or a subgradient: functions of scores and labels."""
