"""`voiceproof convert`"""

import sys
from pathlib import Path

import click
from pydantic_core import to_json

from evaluations.importers.files import read_calls
from portal.cli import options


@click.command()
@click.argument("file", type=options.FILE)
@click.option("--agent-speaker", metavar="NAME", help="Which speaker of a subtitle or sheet file is the agent.")
def command(file: Path, agent_speaker: str | None) -> None:
    """Print any supported call file as a JSON list of calls."""
    calls = list(read_calls(file, agent_speaker))
    sys.stdout.buffer.write(to_json([call.document() for call in calls], indent=2) + b"\n")
