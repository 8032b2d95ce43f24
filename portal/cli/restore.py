"""`voiceproof restore`"""

from pathlib import Path

import click

from portal import startup
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Put a backup from this or an earlier release into an empty database."""
    startup.load_django()
    from portal.backups import restore
    from scenarios_app import audit

    with startup.explaining_the_database():
        recordings = restore(folder)
    click.echo(f"Restored the database and {count(recordings, 'recording')}.")
    try:
        startup.start(checks_key=True)
        with startup.explaining_the_database():
            audit.record(audit.Kind.CHANGE, "The command line", "Restore", str(folder))
    except BadInput as error:
        raise BadInput(f"{error} The restore need not be repeated.") from None
