"""The REST API, and the command as a CI job uses it."""

import json
import re
from xml.etree import ElementTree

import pytest
from django.test import Client

from evaluations.api.v1 import routes
from evaluations.authoring.starters import install_starter
from evaluations.calls import receiving
from evaluations.models import Agent, Call, Run
from scenarios_app.models import ApiToken, Membership, Role, Scenario, Team, TokenRole
from tests.support.calls import scenario_file
from tests.support.playing import agent_spec, planned, played
from tests.support.servers import free_port
from tests.support.services import error, http_agent
from tests.support.tokens import client_of


@pytest.fixture
def run(team, serve):
    install_starter(team, "restaurant")
    return played(planned(team, agent_spec(serve(http_agent()).url, name="Secret agent"), repeats=7))


def every_route(run):
    ids = {"runs": run.pk, "calls": Call.objects.first().pk, "scenarios": Scenario.objects.first().pk}
    ids["agents"] = Agent.objects.get().pk
    ids["deliveries"] = receiving.receive(Agent.objects.get(), "Secret agent", b"{}").pk
    query = f"?kind=test&before={run.pk}&after={run.pk}"
    for path, methods in Client().get("/api/v1/openapi.json").json()["paths"].items():
        filled = path.replace("{pk}", str(ids.get(path.split("/")[3])))
        yield from (
            (method, filled + query * ("compare" in path or "trends" in path), "{pk}" in path) for method in methods
        )


def test_every_route_needs_a_token_of_the_right_team_and_role(team, run, member):
    viewer, outsider = client_of(team, Role.VIEWER), client_of(Team.objects.create(name="Rivals"), Role.ADMIN)
    sender, walked = client_of(team, TokenRole.SENDER), list(every_route(run))
    assert len(walked) >= 14
    for method, path, is_one_row in walked:
        for stranger in (Client(), Client(headers={"Authorization": "Bearer vp_wrong"}), member("admin")):
            assert getattr(stranger, method)(path).status_code == 401, path
        assert getattr(sender, method)(path).status_code == 403, path
        assert getattr(viewer, method)(path).status_code == (200 if method == "get" else 403), path
        theirs = getattr(outsider, method)(path)
        assert not re.search("Secret agent|booking", theirs.text), path
        assert theirs.status_code == 404 or not (is_one_row or "compare" in path), path


def test_no_route_is_left_out_of_the_description_and_so_of_the_test_above():
    views = routes.api.default_router.path_operations.values()
    hidden = [each.view_func for view in views for each in view.operations if not each.include_in_schema]
    assert hidden == [routes.no_such_route]


def test_a_senders_token_sends_traces_for_as_long_as_its_maker_may(member):
    admin = member("admin")
    page = admin.post("/scenarios_app/apitoken/add/", {"name": "Agent", "role": TokenRole.SENDER.value})
    agent = Client(headers={"Authorization": f"Bearer {page.context['secret']}"})
    assert ("VOICEPROOF_TRACES_URL" in page.text, "Sender" in admin.get("/scenarios_app/apitoken/").text) == (
        True,
        True,
    )
    assert agent.post("/api/v1/traces", {}, "application/json").status_code == 200
    Membership.objects.update(role=Role.VIEWER)
    assert agent.post("/api/v1/traces", {}, "application/json").status_code == 401


def test_only_an_admins_token_deletes_a_call_and_never_a_trial(team, run):
    trial, admin = Call.objects.first(), client_of(team, Role.ADMIN)
    assert "only with its run" in admin.delete(f"/api/v1/calls/{trial.pk}").json()["detail"]
    Call.objects.filter(pk=trial.pk).update(run=None, kind="production")
    assert client_of(team).delete(f"/api/v1/calls/{trial.pk}").status_code == 403
    assert [admin.delete(f"/api/v1/calls/{trial.pk}").status_code for _ in range(2)] == [204, 404]


def test_a_call_is_found_by_its_own_id_and_a_mistyped_filter_is_refused(team, run):
    api, call = client_of(team), Call.objects.first()
    assert [each["id"] for each in api.get(f"/api/v1/calls?external_id={call.external_id}").json()["items"]] == [
        call.pk
    ]
    assert "external_id" in api.get("/api/v1/calls?externalid=1").json()["detail"]


def test_a_token_is_shown_once_stored_as_a_digest_and_can_be_revoked(member):
    admin = member("admin")
    secret = admin.post("/scenarios_app/apitoken/add/", {"name": "CI", "role": 1}).context["secret"]
    token, api = ApiToken.objects.get(), Client(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in str(vars(token)) + admin.get("/scenarios_app/apitoken/").text
    assert api.get("/api/v1/runs").status_code == 200
    admin.post(f"/scenarios_app/apitoken/{token.pk}/delete/", {"post": "yes"})
    assert api.get("/api/v1/runs").status_code == 401


def test_pages_hold_every_row_once(team, run, django_assert_max_num_queries):
    api, seen, query = client_of(team), [], ""
    while query is not None:
        with django_assert_max_num_queries(6):
            page = api.get(f"/api/v1/runs/{run.pk}/results?limit=3{query}").json()
        seen, query = seen + [item["trial"] for item in page["items"]], page["next"] and f"&before={page['next']}"
    assert sorted(seen) == list(range(1, 8))


def test_calls_and_trends_agree(team, run):
    api = client_of(team)
    calls, trends = (
        api.get("/api/v1/calls?result=passed&q=seven").json()["items"],
        api.get("/api/v1/trends?kind=test").json(),
    )
    assert len(calls) == trends["total"]["passed"] == trends["days"][-1]["pass_rate"]["n"] == 7
    whole = api.get(f"/api/v1/calls/{calls[0]['id']}").json()
    assert (whole["grade"]["verdict"], whole["call"]["events"][0]["speaker"]) == ("passed", "caller")
    assert api.get("/api/v1/trends?kind=production").json()["days"] == []


def test_scenarios_are_saved_as_versions_and_read_back(team, run):
    api, file = client_of(team), scenario_file(id="New", backend="restaurant")
    for description in ("First", "Second"):
        saved = api.post("/api/v1/scenarios", {**file, "description": description}, "application/json").json()
    assert (saved["version"], api.get(f"/api/v1/scenarios/{saved['id']}").json()["file"]["description"]) == (
        2,
        "Second",
    )


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"agent": "secret agnt", "suite": "Restaurant starter"}, 'Did you mean "Secret agent"'),
        ({"agent": "Secret agent"}, "no scenarios"),
        ({"agent": "Secret agent", "scenarios": [{**scenario_file(), "expectd": {}}]}, "scenarios[0].expectd"),
        ({"agent": "Secret agent", "suite": "Restaurant starter", "repeats": 10**5}, "limit"),
        (
            {
                "agent": {"name": "Secret agent", "connector": "http", "url": "http://127.0.0.1:2"},
                "suite": "Restaurant starter",
            },
            "Only an admin",
        ),
        ({"agent": "Secret agent", "suite": "Restaurant starter", "stop_early": {}}, "min_pass_rate or a baseline"),
        ({"agent": "Secret agent", "suite": "Restaurant starter", "stop_early": {"baseline": 10**9}}, "no run"),
        ("[" * 5000, ""),
    ],
)
def test_a_run_that_cannot_start_is_refused_with_the_cause_and_leaves_nothing(team, run, body, said):
    response = client_of(team).post("/api/v1/runs", body, "application/json")
    assert (response.status_code, said in response.json()["detail"]) == (400, True), response.json()
    assert (Run.objects.count(), Agent.objects.get().versions.count()) == (1, 1)


@pytest.mark.parametrize(
    "query",
    [
        "calls?agent=99999999999999999999",
        "calls?q=%00",
        "trends?kind=test&since=0001-01-01",
        "runs?limit=0",
        "runs/99999999999999999999999",
    ],
)
def test_odd_queries_are_refused(team, query):
    assert client_of(team).get(f"/api/v1/{query}").status_code in (400, 404)


TOKEN = (
    "token = ApiToken(team=Team.objects.create(name='T'), name='CI', "
    "role=3)\nprint(json.dumps(token.mint()))\ntoken.save()"
)


@pytest.mark.parametrize("where", ["here", "elsewhere"])
def test_a_ci_job_gates_on_a_baseline_and_writes_its_files(local, serve, where):
    service, portal = serve(http_agent()), []
    if where == "elsewhere":
        local.portal("serve")
        portal, local.env["VOICEPROOF_TOKEN"] = ["--portal", local.url], local.python(TOKEN)
    scenario, agent = (
        local.file("s.json", scenario_file(id="Book | <b> @all")),
        local.file("a.json", agent_spec(service.url).document()),
    )

    def job(*options, agent=agent):
        return local.run(
            "run",
            scenario,
            "--agent",
            agent,
            "--repeats",
            10,
            *portal,
            "--junit",
            "out/junit.xml",
            "--markdown",
            "out/summary.md",
            *options,
        )

    first = job("--json")
    assert (first.returncode, len(json.loads(first.stdout)["calls"])) == (0, 10)
    baseline = local.file("baseline.json", first.stdout.encode())
    service.answer = http_agent([("Sorry \x01, no.", [])])
    assert [job("--baseline", baseline).returncode, job("--baseline", 2, agent="bistro").returncode] == [1, 0]
    worse = job("--baseline", 1, "--json")
    assert (worse.returncode, json.loads(worse.stdout)["comparison"]["verdict"]) == (1, "worse")
    junit, markdown = (
        ElementTree.parse(local.folder / "out/junit.xml").getroot(),
        (local.folder / "out/summary.md").read_text(),
    )
    assert (junit.get("tests"), junit.get("failures")) == ("11", "11")
    assert ("−100 points, worse" in markdown, r"Book \| \<b\>" in markdown, "@all" in markdown) == (True, True, False)
    assert local.run("compare", 1, 2, *portal).returncode == 1
    early = job("--baseline", baseline, "--stop-early", "--json")
    assert (early.returncode, json.loads(early.stdout)["saved"]) == (1, 5)

    service.answer = lambda _: error(401)
    assert job("--baseline", baseline).returncode == 3
    assert ElementTree.parse(local.folder / "out/junit.xml").getroot().get("failures") == "0"


def test_a_portal_that_is_away_is_not_the_agents_failure(local):
    local.env["VOICEPROOF_TOKEN"] = "vp_x"
    done = local.run("run", "--suite", "S", "--agent", "A", "--portal", f"http://127.0.0.1:{free_port()}")
    assert (done.returncode, "cannot be reached" in done.stderr) == (3, True)
