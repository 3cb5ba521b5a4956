"""From a name, a callable or a command to a `Target` that checks can call in one convention."""
