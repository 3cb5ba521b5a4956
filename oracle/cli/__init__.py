"""The `csproof` entry point: the commands of the mathematics, and those of the oracle."""

import io
import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from csproof.errors import InputError
from csproof.text import printable

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, no_args_is_help=True)


@app.callback()
def _about() -> None:
    """Settle whether a hinge loss is right: the mathematics, the code and the trained model."""


for _home, _names in {
    "csproof.oracle.cli": ("gate", "check", "certify", "vectors"),
    "csproof.cli": ("prove", "derive", "risk", "analyze", "report"),
}.items():
    for _name in _names:
        if find_spec(f"{_home}.{_name}"):
            app.command()(getattr(import_module(f"{_home}.{_name}"), _name))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="csproof")
    except InputError as error:
        print(printable(f"error: {error}"), file=sys.stderr)
        sys.exit(2)
