"""Time each command, job, page and API route, at a usual size and at ten times it."""

from contextlib import closing

import click

from tests.benchmarks import jobs, pages
from tests.benchmarks.commands import time_commands, time_upkeep
from tests.benchmarks.store import Figure, Sizes, new_store
from tests.support.services import Service, http_agent

TOO_STEEP = 13  # times as long, for ten times the work


def time_all(store, sizes, agent_url):
    yield from ((f"command: {name}", figure) for name, figure in time_commands(store, sizes, agent_url))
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


@click.command()
@click.option("--postgres", is_flag=True, help="With PostgreSQL and RQ, in the place of SQLite.")
@click.option("--folder", help="An empty folder in which to keep the stores, for profiling.")
def main(postgres, folder):
    click.echo(f"{Sizes()}, and ten times that")
    with closing(Service(http_agent())) as agent:
        with new_store(postgres, folder and f"{folder}/usual") as store:
            usual = dict(time_all(store, Sizes(), agent.url))
        with new_store(postgres, folder and f"{folder}/large") as store:
            for name, large in time_all(store, Sizes().times(10), agent.url):
                small = usual.get(name, large)
                growth = large.seconds / small.seconds if small.seconds else 0
                click.echo(
                    f"{name:<56}{shown(small)}{shown(large)}{growth:>6.1f}x{'  too steep' * (growth > TOO_STEEP)}"
                )


if __name__ == "__main__":
    main()
