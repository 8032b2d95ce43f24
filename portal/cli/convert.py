"""`voiceproof convert`"""

import shutil
import sys
import tempfile
from pathlib import Path

import click
from pydantic_core import to_json

from evaluations.sources.files import read_calls
from portal.cli import options


@click.command()
@click.argument("file", type=options.FILE)
@options.agent_speaker
@click.option("--language", default="en", show_default=True, help="What is spoken in a recording.")
def command(file: Path, agent_speaker: str | None, language: str) -> None:
    """Print any supported call file, or a two-channel recording, as a JSON list of calls."""
    # On disk, so that memory stays flat and a fault late in the file leaves no half of a list.
    with tempfile.TemporaryFile() as spool:
        for number, call in enumerate(read_calls(file, agent_speaker, language)):
            spool.write((b"," if number else b"[") + to_json([call.document()], indent=2)[1:-2])
        spool.write(b"\n]\n")
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout.buffer)
