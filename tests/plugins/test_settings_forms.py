"""The same settings are asked for in the same way, whatever kind of plug-in has them."""

import pytest

from evaluations.connectors.catalogue import CONNECTORS
from evaluations.models import Agent, Metric
from scenarios_app.spec.drafts import scenario_from
from scenarios_app.starters.catalogue import STARTERS
from tests.support.calls import scenario_file
from tests.support.desk_connector import DeskConnector, DeskSettings
from tests.support.forms import main_form
from tests.support.plugin_checks import EveryKind

TYPED = {
    "tone_of_voice": "very_dry",
    "codes": "room = 7\r\neither=a|b",
    "shifts": '[{"opens_at": 6}]',
    "anything": '{"a": [1]}',
}
SAVED = {
    "tone_of_voice": "very_dry",
    "codes": {"room": "7", "either": "a|b"},
    "shifts": [{"opens_at": 6}],
    "anything": {"a": [1]},
}


class ElaborateSettings(DeskSettings, EveryKind):
    pass


class ElaborateConnector(DeskConnector):
    settings_class = ElaborateSettings


@pytest.mark.parametrize(("model", "own"), [(Metric, {}), (Agent, {"connector": "elaborate", "opening": "Hi."})])
def test_a_check_and_a_connector_get_the_same_boxes(member, checks, install, model, own):
    install(CONNECTORS, elaborate=f"{__name__}:ElaborateConnector")
    client, pages = member("admin"), f"/evaluations/{model._meta.model_name}"

    def save(page, **typed):
        return client.post(page, {**main_form(client.get(page)), **typed})

    new = f"{pages}/add/?kind=elaborate"
    form = save(new, name="It", **own, **{"window.opens_at": "x", "codes": "room"}).context["form"]
    assert set(form.errors) == {"window.opens_at", "codes"}
    assert form["tone_of_voice"].label == "Tone of voice"
    assert form.fields["tone_of_voice"].choices == [("warm", "Warm"), ("very_dry", "Very dry")]
    assert form.fields["level"].choices == [("", "Any"), ("1", "1"), ("2", "2")]

    save(new, name="It", level="2", **own, **TYPED, **{"window.opens_at": "8"})
    row = model.objects.get()
    assert row.current.spec.document().items() >= (SAVED | {"level": 2, "window": {"opens_at": 8}}).items()
    assert save(f"{pages}/{row.pk}/change/").status_code == 302
    assert row.versions.count() == 1


def test_the_scenario_editor_reads_them_alike(checks):
    spec = scenario_from(scenario_file({"checks": [{"kind": "elaborate", **TYPED}]}), STARTERS["restaurant"].backend)
    assert spec.document()["expected"]["checks"] == [{"kind": "elaborate", **SAVED}]
