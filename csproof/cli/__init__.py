"""The commands that do mathematics, a module each. `csproof.oracle.cli` adds the rest, and runs them.

A command imports its solver inside its function, so that `--help` and `risk` start quickly.
"""
