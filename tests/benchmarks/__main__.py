"""Time the commands, pages and webhooks on a store of made-up calls."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing

import click

from tests.benchmarks import made_up
from tests.benchmarks.portal import multiply, time_portal
from tests.support.installation import Installation
from tests.support.servers import Postgres, Redis

TURNS_IN_TWO_HOURS = 1700


def timed(installation, calls, *arguments):
    began = time.perf_counter()
    process = subprocess.Popen([installation.program, *arguments], env=installation.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - began
    assert os.waitstatus_to_exitcode(status) in (0, 1)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return f"{seconds:.1f} s, " + f"{calls / seconds:,.0f} a second, " * (calls > 1) + f"{megabytes:.0f} MB"


def time_commands(installation, calls):
    card = ("--scorecard", installation.file("card.json", made_up.SCORECARD), "--json")
    tenth = calls // 10
    long = made_up.write_calls(installation.folder / "long.jsonl", [0], TURNS_IN_TWO_HOURS)
    yield "grade a two-hour call", timed(installation, 1, "grade", long, *card)
    few = made_up.write_calls(installation.folder / "few.jsonl", range(tenth))
    yield f"grade {tenth:,} calls", timed(installation, tenth, "grade", few, *card)
    installation.python("")  # migrate first
    yield f"import {tenth:,} calls", timed(installation, tenth, "import", few, "--agent", "Line", *card)
    # In parts, since one file can only be so large.
    parts = [range(start, min(start + 100_000, calls + tenth)) for start in range(tenth, calls + tenth, 100_000)]
    many = [made_up.write_calls(installation.folder / f"{part.start}.jsonl", part) for part in parts]
    yield f"import {calls:,} more", timed(installation, calls, "import", *many, "--agent", "Line", *card)


def show(rows):
    for name, figure in rows:
        click.echo(f"{name:<28}{figure}")


@click.command()
@click.option("--calls", default=100_000)
@click.option("--copies", default=0, help="Repeat the store this many times before the pages are timed.")
@click.option("--deliveries", default=3000)
@click.option("--postgres", is_flag=True, help="With PostgreSQL and RQ, in the place of SQLite.")
def main(calls, copies, deliveries, postgres):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        servers = {}
        if postgres:
            servers["DATABASE_URL"] = stack.enter_context(closing(Postgres())).new_database()
            servers["REDIS_URL"] = stack.enter_context(closing(Redis())).url
        installation = stack.enter_context(closing(Installation(folder, **servers)))
        show(time_commands(installation, calls))
        multiply(installation, copies)
        show(time_portal(installation, (calls + calls // 10) * (copies + 1), deliveries))


if __name__ == "__main__":
    main()
