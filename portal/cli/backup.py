"""`voiceproof backup`"""

from pathlib import Path

import click

from portal import startup
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Copy the database and the recordings to a new FOLDER. The portal can keep running."""
    startup.start()
    from portal.backups import back_up
    from scenarios_app import audit

    audit.record(audit.Kind.EXPORT, "The command line", "Backup", str(folder))
    try:
        copied, missing = back_up(folder)
    except OSError as error:
        raise BadInput(f"The backup is not whole: {error.strerror}.", str(error.filename or folder)) from None
    click.echo(f"Backed up the database and {count(copied, 'recording')} to {folder}.")
    if missing:
        click.echo(f"{count(missing, 'recording')} could not be found in the storage.", err=True)
    click.echo("The secret key is not in it. Keep that too, in another place.")
