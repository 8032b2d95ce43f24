"""`voiceproof backup`"""

from pathlib import Path

import click

from portal import disk, startup
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Copy the database and the recordings to a new FOLDER. The portal can keep running."""
    startup.load_django()
    from django.db import OperationalError

    from evaluations.models import Call
    from portal import schema
    from portal.backups import back_up, connect_despite_a_full_disk
    from scenarios_app import audit

    with startup.explaining_the_database():
        connect_despite_a_full_disk()
        if not schema.exists():
            raise BadInput("There is no database to back up. Set VOICEPROOF_HOME or DATABASE_URL as the portal has it.")
    startup.start()
    try:
        audit.record(audit.Kind.EXPORT, "The command line", "Backup", str(folder))
    except OperationalError as error:
        if not disk.is_full(error):
            raise
        click.echo("The database's disk is full, so this backup is not in the audit log.", err=True)
    try:
        copied, missing = back_up(folder)
    except OSError as error:
        raise BadInput(f"No backup was made: {error.strerror}.", str(error.filename or folder)) from None
    click.echo(f"Backed up {count(Call.objects.count(), 'call')} and {count(copied, 'recording')} to {folder}.")
    if missing:
        click.echo(f"{count(missing, 'recording')} could not be found in the storage.", err=True)
    click.echo("The secret key is not in it. Keep VOICEPROOF_SECRET_KEY, or the data folder's secret-key, elsewhere.")
