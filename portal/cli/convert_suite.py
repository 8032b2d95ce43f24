"""`voiceproof convert-suite`"""

from pathlib import Path

import click

from evaluations.converting.suites.convert import convert_suite
from portal.cli import options
from portal.cli.agent_file import read_backend
from portal.cli.converted import print_converted
from scenarios_app.spec.authored import read_authored


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE)
@click.option("--backend", type=options.FILE, help="The agent's backend file, which tests that mock tools copy.")
def command(files: tuple[Path, ...], backend: Path | None) -> None:
    """Print LiveKit's, Retell's, voicetest's or tau2's tests as an export of scenarios."""
    base = read_backend(backend) if backend else None
    converted = convert_suite([read_authored(path, "tests") for path in files], base)
    print_converted(converted.document(), converted.notes)
