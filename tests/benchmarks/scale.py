"""Dashboards, Call History and the API at ten thousand calls and at a million: the demo's month, copied."""

import statistics
import tempfile
import urllib.request
from contextlib import ExitStack, closing
from datetime import date, timedelta

import click

from tests.benchmarks.portal import multiply, seconds_for
from tests.support.installation import Installation
from tests.support.servers import Postgres, Redis, wait_for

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
    "Review": "/evaluations/review/?kind=test",
    "  a call from it": "/evaluations/call/1/change/?kind=test",
    "API: trends": "/api/v1/trends?kind=test",
    "API: 100 calls": "/api/v1/calls?kind=production",
}
KEYS = """
from django.test import Client
client, token = Client(), ApiToken(team=Team.objects.get(), name="Benchmark")
client.force_login(User.objects.get())
secret = token.mint()
token.save()
print(json.dumps({"Cookie": client.cookies.output(attrs=[], header="").strip(), "Authorization": f"Bearer {secret}"}))
"""
IDLE = "print(json.dumps(not (Run.objects.filter(status__in=Run.ACTIVE).exists() or GradingTask.objects.exists())))"


@click.command()
@click.option("--postgres", is_flag=True, help="With PostgreSQL and RQ, in the place of SQLite.")
@click.option("--folder", help="An empty folder in which to keep the store, for profiling.")
def main(postgres, folder):
    with ExitStack() as stack:
        folder = folder or stack.enter_context(tempfile.TemporaryDirectory())
        servers = {}
        if postgres:
            servers["DATABASE_URL"] = stack.enter_context(closing(Postgres())).new_database()
            servers["REDIS_URL"] = stack.enter_context(closing(Redis())).url
        here = stack.enter_context(closing(Installation(folder, **servers)))
        demo = here.portal("demo", "--days", 30)
        wait_for(lambda: here.python(IDLE), 120)
        demo.terminate()
        columns = []
        for copies in (3, 99):
            calls, seconds = multiply(here, copies, "Call, Reason")
            click.echo(f"Counting {calls:,} calls afresh took {seconds:.1f} s")
            portal, headers = here.portal("demo"), here.python(KEYS)
            requests = [urllib.request.Request(here.url + path, headers=headers) for path in PAGES.values()]
            columns.append([statistics.median(seconds_for(request) for _ in range(9)) * 1000 for request in requests])
            portal.terminate()
        for name, few, many in zip(PAGES, *columns, strict=True):
            click.echo(f"{name:<28}{few:>6.0f} ms{many:>7.0f} ms{many / few:>6.1f}x")


if __name__ == "__main__":
    main()
