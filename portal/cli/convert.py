"""`voiceproof convert`"""

import sys
from pathlib import Path

import click
from pydantic_core import to_json

from evaluations.importers.files import read_calls
from portal.cli import options


@click.command()
@click.argument("file", type=options.FILE)
def command(file: Path) -> None:
    """Print any supported call file as a JSON list of calls."""
    sys.stdout.buffer.write(to_json([call.document() for call in read_calls(file)], indent=2) + b"\n")
