"""A team's real system in the sandbox's place."""

import asyncio
import threading

import psycopg
import pytest
from aiohttp import web
from django.db import connection

from evaluations.runs.playing import play
from scenarios_app import publishing, vault
from scenarios_app.models import Backend
from scenarios_app.spec import backend
from tests.support.calls import BOOKING, scenario
from tests.support.playing import RESTAURANT, agent_spec, planned, trial
from tests.support.services import error, http_agent


def forwarding(url, **outside):
    document = RESTAURANT.document()
    for tool in document["tools"]:
        tool |= {
            "guards": [],
            "steps": [{"do": "forward", "url": f"{url}/tool", "writes": tool["name"].startswith("create")}],
        }
    return backend.Backend.model_validate(
        {**document, "outside": outside or {"reset_url": f"{url}/reset", "state_url": f"{url}/state"}}
    )


@pytest.fixture
def system(serve):
    rows = []

    async def answer(body, request):
        await asyncio.sleep(0.005)
        if request.path == "/reset":
            rows[:] = body["rows"]["reservations"]
        elif request.path == "/state":
            return {"reservations": rows}
        elif body["tool"] == "create_reservation":
            if service.on_write:
                return service.on_write(body["args"])
            rows.append(body["args"])
        return {}

    service = serve(answer)
    service.on_write = None
    return service


@pytest.fixture
def agent(serve):
    return agent_spec(serve(http_agent()).url)


def test_tools_are_forwarded_with_their_key_and_the_state_is_reset_and_read(system, agent):
    attempt = trial(agent, backend=forwarding(system.url), keys={system.url: "their-key"})
    assert (attempt.grade.verdict, attempt.call.final_state) == ("passed", {"reservations": [BOOKING]})
    assert [request.path for request in system.requests] == ["/reset", "/state", "/tool", "/tool", "/state"]
    assert {request.headers["authorization"] for request in system.requests} == {"Bearer their-key"}


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (lambda _: error(409, "Full."), "failed"),
        (lambda _: error(500), "inconclusive"),
        (lambda _: web.Response(status=404, text="<html>"), "inconclusive"),
    ],
)
def test_a_refusal_reaches_the_agent_but_an_outage_ends_the_trial_and_no_write_is_repeated(
    system, agent, reply, verdict
):
    system.on_write = reply
    assert trial(agent, backend=forwarding(system.url)).grade.verdict == verdict
    assert sum(bool(body) and body.get("tool") == "create_reservation" for body in system.bodies) == 1


def test_a_refusal_in_the_body_of_a_200_is_a_failure(system, agent):
    system.on_write = lambda _: {"success": False, "error": "Full."}
    events = trial(agent, backend=forwarding(system.url)).call.events
    assert [event.ok for event in events if event.type == "tool_result"] == [True, False]


def test_a_state_hook_that_leaves_out_a_table_is_a_set_up_fault(serve, agent):
    assert '"reservations": [rows]' in trial(agent, backend=forwarding(serve(lambda _: {}).url)).setup_fault


@pytest.mark.django_db(transaction=True)
def test_trials_that_share_a_system_never_overlap_across_runs_and_workers(team, system, agent):
    row = publishing.publish(Backend(team=team), forwarding(system.url))
    vault.store(row, system.url, "their-key")
    runs = [planned(team, agent, scenario(), scenario(id="second"), repeats=2, concurrency=50) for _ in range(2)]
    workers = [threading.Thread(target=lambda run=run: (play(run.pk), connection.close())) for run in [*runs, runs[0]]]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    for run in runs:
        run.refresh_from_db()
    assert ([run.passed for run in runs], system.most_at_once) == ([4, 4], 1)
    assert [request.path for request in system.requests] == ["/reset", "/state", "/tool", "/tool", "/state"] * 8


@pytest.fixture
def database(postgres):
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as link:
        link.execute("CREATE TABLE bookings (name text, date date, at time, party_size numeric)")
        link.execute("CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM bookings RETURNING 1'")
        link.url = url
        yield link


def test_state_can_be_read_with_a_query(system, agent, database):
    system.on_write = lambda args: (
        database.execute("INSERT INTO bookings VALUES (%s, %s, %s, %s)", list(args.values())) and {}
    )
    query = "SELECT name, date, to_char(at, 'HH24:MI') AS time, party_size FROM bookings WHERE name LIKE 'R%';"
    attempt = trial(
        agent, backend=forwarding(system.url, queries={"reservations": query}), keys={"database": database.url}
    )
    assert (attempt.grade.verdict, attempt.call.final_state) == ("passed", {"reservations": [BOOKING]})


@pytest.mark.parametrize(
    "query",
    [
        "SELECT wipe()",
        "DELETE FROM bookings RETURNING *",
        "SELECT 1) q; COMMIT; DELETE FROM bookings; SELECT * FROM (SELECT 1",
    ],
)
def test_a_query_cannot_write(system, agent, database, query):
    database.execute("INSERT INTO bookings (name) VALUES ('kept')")
    assert trial(
        agent, backend=forwarding(system.url, queries={"reservations": query}), keys={"database": database.url}
    ).setup_fault
    assert database.execute("SELECT count(*) FROM bookings").fetchone() == (1,)
