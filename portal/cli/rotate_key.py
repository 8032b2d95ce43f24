"""`voiceproof rotate-key`"""

import click

from portal import startup
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import count


@click.command()
@click.option("--forget-unreadable", is_flag=True, help="Delete the stored keys and raw messages that no key opens.")
def command(forget_unreadable: bool) -> None:
    """Encrypt all that is stored with VOICEPROOF_SECRET_KEY, so that the old keys can be dropped."""
    startup.start(key_is_lost=forget_unreadable)
    from evaluations.upkeep import rekeying
    from scenarios_app import audit

    moved, lost = rekeying.rotate(forget_unreadable=forget_unreadable)
    outcome = f"Encrypted {count(moved, 'item')} with the current key."
    outcome += f" Deleted {lost:,} that no key opens." if lost and forget_unreadable else ""
    audit.record(audit.Kind.CHANGE, "The command line", "Rotate the key", outcome)
    click.echo(outcome)
    if lost and not forget_unreadable:
        raise BadInput(f"No key opens {count(lost, 'other item')}. Add the old key to VOICEPROOF_OLD_SECRET_KEYS.")
