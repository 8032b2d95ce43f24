"""Options that several commands share."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

import click

from portal.defaults import JUDGE_CONCURRENCY

FILE = click.Path(path_type=Path)


class Share(click.ParamType):
    name = "rate"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        try:
            share = float(str(value).removesuffix("%")) / (100 if str(value).endswith("%") else 1)
        except ValueError:
            share = -1
        return share if 0 <= share <= 1 else self.fail("write it like 0.9 or 90%", param, ctx)


class Dollars(click.ParamType):
    name = "usd"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Decimal:
        with suppress(InvalidOperation):
            if 0 < (amount := round(Decimal(str(value)), 6)) <= 10**7:
                return amount
        return self.fail("give an amount, like 2.50", param, ctx)


portal = click.option(
    "--portal", "portal_url", metavar="URL", help="Use a portal elsewhere, with the token in VOICEPROOF_TOKEN."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON, and nothing else.")
min_pass_rate = click.option("--min-pass-rate", type=Share(), help="Exit with 0 at this rate, like 0.9 or 90%.")
scorecard = click.option("--scorecard", "scorecard_file", type=FILE, help="Caller and Agent metrics to score with.")
agent_speaker = click.option(
    "--agent-speaker",
    help="Who the agent is, where a file gives only names; in a recording, left or right.",
)
judge_concurrency = click.option(
    "--concurrency",
    type=click.IntRange(1, 2000),
    default=JUDGE_CONCURRENCY,
    show_default=True,
    help="The most judge requests at once.",
)
port = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
team = click.option("--team", "team_name", envvar="VOICEPROOF_TEAM", help="Needed only when there are several teams.")
