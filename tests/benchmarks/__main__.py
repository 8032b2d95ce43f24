"""Time each command, job, page and API route, at a usual size and at ten times it."""

from contextlib import closing
from functools import partial

import click

from tests.benchmarks import jobs, pages
from tests.benchmarks.commands import time_commands, time_upkeep
from tests.benchmarks.features.timing import PARTS, time_part
from tests.benchmarks.store import Figure, Sizes, new_store
from tests.support.services import Service, http_agent

TOO_STEEP = 13  # times as long, for ten times the work


def time_portal(store, sizes):
    """Commands, jobs and pages are one part, since each works on what those before it stored."""
    with closing(Service(http_agent())) as agent:
        yield from ((f"command: {name}", figure) for name, figure in time_commands(store, sizes, agent.url))
    store.open_webhook()
    yield from ((f"job: {name}", figure) for name, figure in jobs.time_jobs(store, sizes, jobs.JOBS))
    web = store.portal("serve", "--no-worker")
    yield from pages.time_pages(store, sizes)
    yield "the web process", Figure(0, pages.peak_megabytes(web))
    web.terminate()
    yield from ((f"command: {name}", figure) for name, figure in time_upkeep(store))
    yield from ((f"job: {name}", figure) for name, figure in jobs.time_jobs(store, sizes, jobs.AFTER_PAGES))


def shown(figure):
    return f"{figure.seconds * 1000:>8,.0f} ms" + (f"{figure.megabytes:>5.0f} MB" if figure.megabytes else " " * 8)


def compare_sizes(time_steps, postgres, folder):
    with new_store(postgres, folder and f"{folder}/usual") as store:
        usual = dict(time_steps(store, Sizes()))
    with new_store(postgres, folder and f"{folder}/large") as store:
        for name, large in time_steps(store, Sizes().times(10)):
            small = usual.get(name, large)
            growth = large.seconds / small.seconds if small.seconds else 0
            click.echo(f"{name:<56}{shown(small)}{shown(large)}{growth:>6.1f}x{'  too steep' * (growth > TOO_STEEP)}")


@click.command()
@click.option("--part", "parts", multiple=True, type=click.Choice(["portal", *PARTS]), help="Time only these.")
@click.option("--postgres", is_flag=True, help="With PostgreSQL and RQ, in the place of SQLite.")
@click.option("--folder", help="An empty folder in which to keep the stores, for profiling.")
def main(parts, postgres, folder):
    click.echo(f"{Sizes()}, and ten times that")
    for part in parts or ["portal", *PARTS]:
        time_steps = time_portal if part == "portal" else partial(time_part, part=part)
        compare_sizes(time_steps, postgres, folder and f"{folder}/{part}")


if __name__ == "__main__":
    main()
