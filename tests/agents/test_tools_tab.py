"""Confirming what an agent's tools do, and where that then counts."""

import pytest

from evaluations.agents import tools
from evaluations.checks.catalogue import MetricFile
from evaluations.models import AgentTool, Call
from evaluations.scoring import metric_tries, regrades, scoring
from scenarios_app.models import Team
from tests.support.calls import agent, call_file, caller, uses
from tests.support.forms import main_form

HONEST = {"name": "Honest", "kind": "no_early_claim"}


def ride(key, tool="crm_tool"):
    said = agent("I've booked your ride.")
    return call_file(caller("Book me a ride."), uses(tool), said, id=key, before=None, after=None)


@pytest.fixture
def tab(line):
    line.use(HONEST)
    line.deliver(ride("a"), ride("b"), ride("c", "cancelar_cita"), ride("d", "<b>get_menu"))
    return f"/evaluations/agent/{line.pk}/tools/"


def opened(client, url):
    """Returns what sends the page as it is now, with some tools corrected."""
    response = client.get(url)
    rows = {row["name"]: row for row in response.context["rows"]}

    def send(button=(), **corrected):
        form = main_form(response) | {"tool": list(rows)} | dict(button)
        for name, (effect, thing) in corrected.items():
            form |= {rows[name]["effect"].name: effect, rows[name]["thing"].name: thing}
        return client.post(url, form, follow=True)

    return send


def stored():
    return dict(AgentTool.objects.values_list("name", "effect"))


def test_tools_are_listed_with_guesses_and_counts_from_the_newest_calls(tab, member, monkeypatch):
    response = member("viewer").get(tab)
    listed = [(row["name"], row["calls"], row["effect"].value()) for row in response.context["rows"]]
    assert listed == [("crm_tool", 2, ""), ("<b>get_menu", 1, "reads"), ("cancelar_cita", 1, "cancels")]
    assert "<b>get_menu" not in response.text
    monkeypatch.setattr(tools, "NEWEST_CALLS", 1)
    assert len(member("viewer").get(tab).context["rows"]) == 1


def test_a_guess_is_confirmed_in_a_click_and_can_be_taken_back(tab, member):
    author = member("author")
    send = opened(author, tab)
    assert "Choose what this tool does" in send({"confirm": "crm_tool"}).text
    for _ in range(2):
        assert "Regrade its stored calls" in send({"confirm": "cancelar_cita"}).text
    assert stored() == {"cancelar_cita": "cancels"}
    opened(author, tab)(cancelar_cita=("", ""))
    assert stored() == {}


def test_a_page_left_open_does_not_undo_a_colleagues_correction(tab, member):
    mine = opened(member("author"), tab)
    opened(member("author"), tab)(cancelar_cita=("changes", "visit"))
    assert mine(cancelar_cita=("pays", "visit")).context["form"].conflict
    mine({"confirm_all": "1"})
    assert stored() == {"cancelar_cita": "changes", "<b>get_menu": "reads"}


def test_only_the_teams_authors_confirm(tab, member):
    assert member("viewer").post(tab, {"confirm_all": "1"}).status_code == 403
    assert member("admin", Team.objects.create(name="Others")).get(tab).status_code == 404


@pytest.mark.parametrize(("effect", "verdict"), [("creates", "passed"), ("reads", "failed")])
def test_what_is_confirmed_decides_new_calls_tries_and_regrades(tab, line, member, effect, verdict):
    old = Call.objects.get(external_id="a")
    assert old.verdict == "inconclusive"
    opened(member("author"), tab)(crm_tool=(effect, "ride"))
    line.deliver(ride("new"))
    [(_, tried)] = metric_tries.try_metric(line.team, MetricFile.model_validate(HONEST).root, [old])
    regrades.start(line.team, regrades.plan(line.team, [old.pk], []), None, batched=False)
    scoring.score_regrades()
    verdicts = Call.objects.filter(external_id__in=["a", "new"]).values_list("verdict", flat=True)
    assert [tried.verdict, *verdicts] == [verdict] * 3
