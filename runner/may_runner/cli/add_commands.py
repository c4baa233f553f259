"""The declarations of `add` for the business's tools. Each imports its work when it runs."""

import typer

add_app = typer.Typer(rich_markup_mode=None, no_args_is_help=True, help="Connect a service.")
