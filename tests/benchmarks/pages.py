"""Every page and API route, over HTTP. Pages are found from the URL table, so a new one is timed too."""

import json
import statistics
import time
from pathlib import Path

import httpx2
import psutil

from tests.benchmarks import made_up
from tests.benchmarks.store import Figure

# Of each kind, the largest row, or else the first.
FIND = """
import re
from django.apps import apps
from django.urls import get_resolver
from evaluations.checks.catalogue import MetricFile
from scenarios_app import publishing
from tests.support.routes import routes
judged = MetricFile.model_validate({"name": "Polite", "kind": "judge", "prompt": "Was it polite?"}).root
rows = {model._meta.model_name: model.objects.order_by("pk").first() for model in apps.get_models()}
rows["metric"] = publishing.publish(publishing.named(Metric, Team.objects.get(), "Polite"), judged)
rows["backend"], rows["scenario"] = Backend.objects.get(name="large"), Scenario.objects.get(backend_name="large")
paths = []
for name, path in routes():
    row = rows[path.split("/")[1]]
    path = re.sub(r"<\\w+:(pk|object_id)>", str(row.pk), path) if row else path
    paths += [f"/{path}"] * ("<" not in path)
trial = Call.objects.filter(kind="test", run=3).first().pk
print(json.dumps([paths, trial, Scenario.objects.get(backend_name="large").current.spec.document()]))
"""
SEARCHES = [
    *("result=failed", "result=marked", "metric=Verified", "metadata=branch%3Da", "end_reason=never"),
    *(f"q={made_up.RARE_WORD}", "q=parcel", "q=%22late+parcel%22", "order=wait", "order=cost"),
]
MORE = [
    *("/", "/?kind=production", "/?days=365", "/evaluations/run/compare/?run=1&run=2", "/readyz"),
    *(f"/evaluations/call/?{search}" for search in SEARCHES),
    *("/evaluations/call/trends/export/?format=xlsx", "/evaluations/review/?kind=production"),
    "/evaluations/call/erase/?caller=5550000007",
    *(f"/api/v1/{path}" for path in ("agents", "suites", "scenarios", "scenarios/1", "runs", "runs/1", "calls")),
    *(f"/api/v1/{path}" for path in ("runs/1/results?limit=1000", "compare?before=1&after=2", "calls/1")),
    *("/api/v1/trends?kind=production", "/api/v1/openapi.json"),
]


def client_of(store):
    return httpx2.Client(base_url=store.url, headers=store.admin_headers(), timeout=300, trust_env=False)


def timed_page(client, path, times=3):
    """None if it is no page to read."""
    if client.get(path).status_code in (302, 403, 404, 405):
        return None
    return Figure(statistics.median(_seconds(client.get, path) for _ in range(times)))


def _seconds(send, path, **sent):
    began = time.perf_counter()
    response = send(path, **sent)
    assert response.status_code < 400, (path, response.text[:300])
    assert '"problems": [{' not in response.text[:30], response.text[:300]
    return time.perf_counter() - began


def time_pages(store, sizes):
    paths, trial, scenario = store.python(FIND)
    client = client_of(store)
    for path in [*MORE, *paths]:
        if figure := timed_page(client, path):
            yield f"GET {path}", figure
    yield "GET a trial on the large backend", timed_page(client, f"/evaluations/call/{trial}/change/")
    for name, (path, sent) in _posts(store, sizes, scenario).items():
        yield f"POST {name}", Figure(_seconds(client.post, path, **sent))


def _posts(store, sizes, scenario):
    backend, suite = made_up.large_backend(sizes.rows), made_up.scenarios(sizes.scenarios)
    renamed = [{**each, "id": f"New {each['id']}"} for each in suite]
    slot = {"tool": "check_availability", "args": {"date": "2025-01-01", "time": "12:00", "party_size": 2}}
    lines = [{"Name": f"Row {n}", "Backend": "restaurant", "Caller says": "Hello"} for n in range(sizes.scenarios)]
    bundle = {"bundle": json.dumps({"scenarios": renamed}), "bases": json.dumps([0] * len(renamed))}
    calls = (store.folder / "calls.jsonl").read_text().splitlines()
    backends, scenarios = "/scenarios_app/backend/", "/scenarios_app/scenario/"
    return {
        "check the large backend": (f"{backends}check/", {"json": {"draft": backend}}),
        "try its tool": (f"{backends}try/", {"json": {"draft": backend, "extra": slot}}),
        "save it": (f"{backends}save/", {"json": {"draft": {**backend, "name": "copy"}}}),
        "its rows as CSV": (
            f"{backends}rows/",
            {"files": {"file": ("r.csv", made_up.sheet(made_up.rows(sizes.rows)))}},
        ),
        "check a scenario on it": (f"{scenarios}check/", {"json": {"draft": scenario}}),
        "save that scenario": (f"{scenarios}save/", {"json": {"draft": {**scenario, "id": "Copy"}}}),
        "preview the suite as JSON": (f"{scenarios}import/", {"files": {"file": ("s.json", json.dumps(renamed))}}),
        "preview the suite as CSV": (f"{scenarios}import/", {"files": {"file": ("s.csv", made_up.sheet(lines))}}),
        "import the suite": (f"{scenarios}import/confirm/", {"data": bundle}),
        "estimate a regrade": ("/evaluations/regrade/start/?kind=production", {}),
        "upload half of the calls": (
            "/evaluations/agent/1/incoming/upload/",
            {"files": {"files": ("c.jsonl", "\n".join(calls[: len(calls) // 2]))}},
        ),
        "/api/v1/scenarios": ("/api/v1/scenarios", {"json": {**suite[0], "id": "Sent"}}),
        "/api/v1/runs": ("/api/v1/runs", {"json": {"agent": "Bistro", "suite": "All", "repeats": 4}}),
    }


def peak_megabytes(process):
    """Of the largest process under it. Linux alone keeps the peak."""
    states = (Path(f"/proc/{each.pid}/status") for each in psutil.Process(process.pid).children(recursive=True))
    peaks = [int(state.read_text().partition("VmHWM:")[2].split()[0]) for state in states if state.exists()]
    return max(peaks, default=0) / 1024
