"""How the commands that convert agents and tests give their result."""

import click
from pydantic_core import to_json

from scenarios_app.spec.base import Row


def print_converted(document: Row, notes: list[str]) -> None:
    click.echo(to_json(document, indent=2))
    for note in notes:
        click.echo("".join(filter(str.isprintable, note)), err=True)
