"""`voiceproof convert-agent`"""

from pathlib import Path

import click

from evaluations.converting.agents.convert import convert_agent
from portal.cli import options
from portal.cli.converted import print_converted
from scenarios_app.spec.authored import read_authored
from scenarios_app.spec.base import BadInput


@click.command()
@click.argument("file", type=options.FILE)
@click.argument("related_files", nargs=-1, type=options.FILE)
def command(file: Path, related_files: tuple[Path, ...]) -> None:
    """Print a Vapi, Retell or ElevenLabs agent as an agent file and a backend.

    RELATED_FILES hold what it names by id: its tools, a squad's assistants, or a Retell LLM or flow.
    """
    document, *related = [read_authored(path, "agent").value for path in (file, *related_files)]
    try:
        converted = convert_agent(document, related, file.stem)
    except BadInput as error:
        raise BadInput(error.problems, str(file)) from None
    print_converted(converted.document(), converted.notes)
