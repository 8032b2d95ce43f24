import json

from django.core.files.uploadedfile import SimpleUploadedFile

from evaluations.connectors.agent import AgentSpec
from evaluations.converting.agents.convert import convert_agent
from evaluations.models import Agent
from scenarios_app import publishing
from scenarios_app.models import Backend, Scenario, Suite
from tests.support import foreign_files as files

PAGES = "/scenarios_app/scenario"
REACHED = {"name": "Bike shop", "connector": "openai_chat", "url": "http://127.0.0.1:9/v1", "model": "own"}


def preview(client, document, **more):
    return client.post(
        f"{PAGES}/import/", {"file": SimpleUploadedFile("x.json", json.dumps(document).encode()), **more}
    )


def confirm(client, page):
    return client.post(f"{PAGES}/import/confirm/", page.context["sent"], follow=True)


def test_an_agent_and_then_its_tests_are_shown_and_only_then_saved(member):
    author = member("author")
    page = preview(author, files.retell_export())
    assert "Not carried over: webhook_url" in page.text
    assert files.PRIVATE not in page.text
    assert (Agent.objects.count(), Backend.objects.count()) == (0, 0)
    assert "Imported 1 agent and 1 backend." in confirm(author, page).text
    assert Agent.objects.get().current.spec.backend == Backend.objects.get().name
    printed = convert_agent(files.retell_export()).document()
    assert [entry.unchanged for entry in preview(author, printed).context["plan"].entries] == [True, True]

    page = preview(author, files.retell_tests(), backend=Backend.objects.get().pk)
    assert "Imported 2 scenarios and 1 backend." in confirm(author, page).text
    assert dict(Scenario.objects.values_list("name", "backend_name")) == {
        "Flat tyre": "mocks_flat_tyre",
        "Rules": "bike_shop",
    }
    assert Suite.objects.get().scenarios.count() == 2


def test_an_agent_of_the_same_name_keeps_how_it_is_reached(team, member):
    author = member("author")
    stale = preview(author, files.retell_export())
    publishing.publish(Agent(team=team), AgentSpec(**REACHED))
    assert "Someone changed the agent “Bike shop”" in confirm(author, stale).text
    confirm(author, preview(author, files.vapi_squad()))
    document = Agent.objects.get().current.spec.document()
    assert "You are the Till" in document.pop("prompt")
    assert document == REACHED | {"backend": "bike_shop"}


def test_an_author_cannot_bring_in_an_address(member):
    author = member("author")
    page = preview(author, {"agent": REACHED, "backends": []})
    assert "Only an admin" in page.text
    page.context["sent"]["agent"] = json.dumps(REACHED)
    assert "Nothing was imported" in confirm(author, page).text
    assert not Agent.objects.exists()
