from typing import Annotated

import typer

from csproof.cli.terminal import OUTPUT_PANEL, run


def vectors(
    loss: Annotated[
        str, typer.Option("--loss", metavar="LOSS", help="A built-in loss.", rich_help_panel="What to print")
    ] = "crammer-singer",
    as_json: Annotated[
        bool, typer.Option("--json", help="The output is JSON anyway.", rich_help_panel=OUTPUT_PANEL)
    ] = True,
) -> None:
    """Print test vectors as JSON, for tests in any language.

    Example: csproof vectors --loss hinge > hinge-vectors.json
    """
    from .. import vector_sets

    run(lambda: vector_sets.vectors(loss=loss), as_json=as_json)
