"""Many checks together: the gate and its configuration, and the same checks as pytest tests."""
