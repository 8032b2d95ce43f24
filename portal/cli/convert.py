"""`voiceproof convert`"""

import sys
from pathlib import Path

import click
from pydantic_core import to_json

from evaluations.importers.files import read_calls
from portal.cli import options


@click.command()
@click.argument("file", type=options.FILE)
@options.agent_speaker
@click.option("--language", default="en", show_default=True, help="What is spoken in a recording.")
def command(file: Path, agent_speaker: str | None, language: str) -> None:
    """Print any supported call file, or a two-channel recording, as a JSON list of calls."""
    calls = list(read_calls(file, agent_speaker, language))
    sys.stdout.buffer.write(to_json([call.document() for call in calls], indent=2) + b"\n")
