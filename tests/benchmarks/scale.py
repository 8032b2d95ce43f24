"""Dashboards, Call History and the API at ten thousand calls and at a million: the demo's month, copied."""

from datetime import date, timedelta

import click

from tests.benchmarks import pages
from tests.benchmarks.store import new_store

DAY = f"since={date.today() - timedelta(days=10)}&until={date.today() - timedelta(days=10)}"
MONTH = f"since={date.today() - timedelta(days=29)}&until={date.today()}"
REASON = "Success+was+claimed+before+the+write"
PAGES = {
    "Overview, test runs": "/",
    "Overview, production": "/?kind=production",
    "An agent's dashboard": "/?kind=test&agent=2",
    "A year": "/?days=365",
    "Report": "/evaluations/call/trends/report/",
    "Excel file": "/evaluations/call/trends/export/?format=xlsx",
    "Call History": "/evaluations/call/",
    "  failed": "/evaluations/call/?result=failed",
    "  from a point": f"/evaluations/call/?kind=test&agent=2&counted=1&{DAY}",
    "  from a heat map's cell": f"/evaluations/call/?kind=test&counted=1&scenario=1&variation=0&{DAY}",
    "  from a reason": f"/evaluations/call/?kind=test&counted=1&result=failed&reason={REASON}&{MONTH}",
    "  from a cost bar": f"/evaluations/call/?kind=test&counted=1&order=cost&{DAY}",
    "  by metadata": "/evaluations/call/?metadata=branch%3Dharbour",
    "  a common word": "/evaluations/call/?q=table",
    "  a word never said": "/evaluations/call/?q=chargeback",
    "  an end reason never seen": "/evaluations/call/?end_reason=never",
    "  slowest first": "/evaluations/call/?order=wait",
    "  dearest first": "/evaluations/call/?order=cost",
    "Runs": "/evaluations/run/",
    "Agents": "/evaluations/agent/",
    "Workers": "/evaluations/process/",
    "Review": "/evaluations/review/?kind=test",
    "  a call from it": "/evaluations/call/1/change/?kind=test",
    "API: trends": "/api/v1/trends?kind=test",
    "API: 100 calls": "/api/v1/calls?kind=production",
}


@click.command()
@click.option("--postgres", is_flag=True, help="With PostgreSQL and RQ, in the place of SQLite.")
@click.option("--folder", help="An empty folder in which to keep the store, for profiling.")
def main(postgres, folder):
    with new_store(postgres, folder) as store:
        demo = store.portal("demo", "--days", 30)
        store.wait_until_idle()
        demo.terminate()
        columns = []
        for copies in (3, 99):
            calls, seconds = store.multiply(copies, "Call, Reason, Transcript, CallLabel")
            click.echo(f"Counting {calls:,} calls afresh took {seconds:.1f} s")
            portal, client = store.portal("demo"), pages.client_of(store)
            columns.append([pages.timed_page(client, path, 9).seconds * 1000 for path in PAGES.values()])
            click.echo(f"The largest process took {pages.peak_megabytes(portal):.0f} MB")
            portal.terminate()
        for name, few, many in zip(PAGES, *columns, strict=True):
            click.echo(f"{name:<28}{few:>6.0f} ms{many:>7.0f} ms{many / few:>6.1f}x")


if __name__ == "__main__":
    main()
