"""Requests made from the API's own OpenAPI description, valid and not. No answer may break that description."""

import socket

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from ninja.openapi.schema import OpenAPISchema
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from evaluations.api.v1 import routes
from evaluations.authoring.starters import install_starter
from evaluations.calls import receiving
from evaluations.models import Call
from scenarios_app.models import ApiToken, Role, Scenario
from tests.limits.mutations import examples, mutated_json
from tests.support.calls import scenario_file
from tests.support.playing import RESTAURANT, agent_spec, planned, played
from tests.support.scoring import BOOKED
from tests.support.services import http_agent

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
BODIES = {
    "/api/v1/scenarios": scenario_file(backend="restaurant", variations=[{"size": 7}], description="For {{size}}"),
    "/api/v1/runs": {
        "agent": agent_spec("http://127.0.0.1:1").document(),
        "scenarios": ["booking", scenario_file(id="Another")],
        "backends": [RESTAURANT.document()],
        "scorecard": {"agent": {"metrics": [BOOKED]}},
        "repeats": 1,
        "max_spend_usd": 1.5,
        "title": "Nightly",
    },
}


@pytest.fixture
def api(team, serve, monkeypatch):
    """The description, the headers of an admin's request, and the ids of some rows."""
    install_starter(team, "restaurant")
    run = played(planned(team, agent_spec(serve(http_agent()).url), repeats=2))
    token = ApiToken(team=team, name="CI", role=Role.ADMIN)
    headers = {"Authorization": f"Bearer {token.mint()}"}
    token.save()

    def no_network(*_, **__):
        raise socket.gaierror("This test has no network.")

    # A made-up run is never played, and a made-up address is not even looked up.
    monkeypatch.setattr("evaluations.runs.runs.dispatch", lambda run: None)
    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    monkeypatch.setattr(socket.socket, "connect", no_network)
    for signal in (signals.request_started, signals.request_finished):  # they would end the test's transaction
        signal.disconnect(close_old_connections)
    ids = {"runs": run.pk, "calls": Call.objects.first().pk, "scenarios": Scenario.objects.first().pk}
    ids["deliveries"] = receiving.receive(run.agent_version.owner, "upload", b"{}").pk
    ids["agents"] = run.agent_version.owner_id
    config = schemathesis.Config.from_dict(
        {"cache": {"enabled": False}, "generation": {"with-security-parameters": False}}
    )
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", WSGIHandler(), config=config), headers, ids
    for signal in (signals.request_started, signals.request_finished):
        signal.connect(close_old_connections)


def send_all(cases, headers, count):
    @settings(max_examples=examples(count), suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(cases)
    def send(case):
        response = case.call_and_validate(headers=headers, checks=CHECKS)
        assert response.status_code not in (401, 429), "it never reached the route"

    send()


def test_every_route_keeps_to_its_description(api):
    schema, headers, ids = api
    schema.validate()
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) >= 14
    for operation in operations:
        real = {"path_parameters": {"pk": ids[operation.path.split("/")[3]]}} if "{pk}" in operation.path else {}
        if operation.path.endswith("/compare"):
            real = {"query": {"before": ids["runs"], "after": ids["runs"]}}
        if real:
            operation.Case(**real).call_and_validate(headers=headers, checks=CHECKS)
        # schemathesis fails to make invalid scenarios, and is slow at invalid runs. The next test makes its own.
        for mode in [GenerationMode.POSITIVE] if operation.body else GenerationMode:
            send_all(operation.as_strategy(generation_mode=mode), headers, 4)


@pytest.mark.parametrize("path", BODIES)
def test_a_nearly_right_body_is_taken_or_refused(api, path):
    """A body that is made from the description alone seldom names a real backend, and so stops early."""
    schema, headers, _ = api
    operation = schema[path]["POST"]
    assert operation.Case(body=BODIES[path]).call(headers=headers).status_code in (200, 201)
    send_all(st.builds(operation.Case, body=mutated_json(BODIES[path])), headers, 15)


def test_no_two_shapes_share_a_name(monkeypatch):
    """The later one would silently stand for both."""
    add, seen = OpenAPISchema.add_schema_definitions, {}

    def compare(description, definitions):
        for name, shape in definitions.items():
            fields = set(shape.get("properties", ()))
            assert seen.setdefault(name, fields) == fields, name
        add(description, definitions)

    monkeypatch.setattr(OpenAPISchema, "add_schema_definitions", compare)
    routes.api.get_openapi_schema()
    assert "Scenario" in seen
