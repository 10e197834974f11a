"""`cardpit dataset`."""

import typer

app = typer.Typer(help="Write prompts with their best moves.", no_args_is_help=True, rich_markup_mode=None)
