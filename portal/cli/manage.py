"""`voiceproof manage`"""

import click

from portal import startup


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": []})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run one of Django's commands, as manage.py does in a checkout."""
    startup.load_django()
    from django.core.management import execute_from_command_line

    execute_from_command_line(["voiceproof manage", *arguments])
