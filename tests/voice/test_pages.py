"""Recordings of a scenario, starting a voice run, and serving audio."""

import asyncio

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluations.audio import conditions, extra
from evaluations.connectors.agent import AgentSpec
from evaluations.core.stages import Setting
from evaluations.models import Agent, Run, Take
from evaluations.runs.plans import run_tasks
from evaluations.simulation.voice.caller_voice import CallerVoice
from evaluations.storage import audio_files
from scenarios_app import publishing
from scenarios_app.models import Scenario
from tests.support.live_calls import SHORT_REQUEST, booking
from tests.support.page_tasks import outcome
from tests.support.sounds import audio_file, spoken, track


@pytest.fixture
def scenario(team):
    return publishing.publish(publishing.named(Scenario, team, "booking"), booking())


@pytest.fixture
def bot(team):
    return publishing.freeze(
        Agent, team, AgentSpec(name="Bot", connector="twilio", url="ws://127.0.0.1:1", backend="restaurant")
    ).owner


def upload(client, scenario, data, name="take.wav", **more):
    url = f"/scenarios_app/scenario/{scenario.pk}/recordings/"
    line = client.get(url).context["lines"][0][0]
    return outcome(client, f"{url}add/", {"line": line, "files": SimpleUploadedFile(name, data), **more}).text


def start(client, agent, scenario, **more):
    sent = {"agent": agent.pk, "scenarios": [scenario.pk], "repeats": 2, "concurrency": 5}
    return client.post("/evaluations/run/add/", {**sent, "stages": ["crawl"], "conditions": ["clean"], **more})


def test_walk_needs_a_recording_of_the_turn_as_it_is_now_written(member, scenario, bot):
    client = member()
    assert "Nobody has recorded the turn" in start(client, bot, scenario, stages=["walk"]).text
    for _ in range(2):
        assert "Every turn is recorded" in upload(
            client, scenario, audio_file(spoken(SHORT_REQUEST), kind="mp3"), "First.mp3"
        )
    start(client, bot, scenario, stages=["run", "walk"], conditions=["noise", "clean", "telephone"])
    run, take = Run.objects.get(), Take.objects.get()
    assert (run.planned, run.stages, run.items.get().takes, take.speaker) == (12, ["walk", "run"], [take.pk], "First")
    assert client.get(f"/evaluations/run/add/?again={run.pk}").context["form"].initial["repeats"] == 2

    publishing.publish(scenario, booking(turns=["Six people."]))
    assert "no longer says this" in client.get(f"/scenarios_app/scenario/{scenario.pk}/recordings/").text
    assert "Nobody has recorded" in start(client, bot, scenario, stages=["walk"]).text
    line = client.get(f"/scenarios_app/scenario/{scenario.pk}/recordings/").context["lines"][0][0]
    move = f"/scenarios_app/scenario/{scenario.pk}/recordings/{take.pk}/move/"
    assert "Nothing was moved" in client.post(move, {"line": line}, follow=True).text
    publishing.publish(scenario, booking(turns=[f"Hello. {SHORT_REQUEST}"]))
    line = client.get(f"/scenarios_app/scenario/{scenario.pk}/recordings/").context["lines"][0][0]
    client.post(move, {"line": line})
    assert start(client, bot, scenario, stages=["walk"]).status_code == 302
    client.post(f"/scenarios_app/scenario/{scenario.pk}/recordings/{take.pk}/remove/")
    audio_files.remove_discarded()
    assert not default_storage.exists(take.file.name)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"not audio", "damaged"),
        (lambda: audio_file(track(2)), "silent"),
        (lambda: audio_file(conditions.noise(16_000)), "No speech"),
        (lambda: audio_file(track(130, (0, spoken(SHORT_REQUEST))), kind="flac"), "limit of 2 minutes"),
        (lambda: audio_file(spoken("The river had risen overnight.")), "does not seem to be the line"),
        (lambda: bytes(51 * 2**20), "limit of 50 MB"),
    ],
)
def test_a_bad_recording_is_refused_with_the_cause(member, scenario, make, cause):
    assert cause in upload(member(), scenario, make())
    assert not Take.objects.exists()


def test_a_recording_of_other_values_is_never_played_unless_someone_vouches_for_it(member, scenario, bot):
    client, wrong = member(), audio_file(spoken("Two people tomorrow at five, under Smith."))
    assert "differs from the line in the numbers or times and “Rivera”" in upload(client, scenario, wrong)
    assert not Take.objects.exists()
    assert "Every turn is recorded" in upload(client, scenario, wrong, listened="on")

    Take.objects.update(vouched_for=False)  # as one that was stored before values were compared
    page = client.get(f"/scenarios_app/scenario/{scenario.pk}/recordings/").text
    assert "Not played." in page
    assert "1 turn to record" in page
    assert "says something else" in start(client, bot, scenario, stages=["walk"]).text


def test_a_trial_shows_the_words_of_a_recording_that_strays_from_the_script(member, scenario, bot):
    client = member()
    upload(client, scenario, audio_file(spoken(f"{SHORT_REQUEST} We would like to sit outside.")))
    start(client, bot, scenario, stages=["walk"])
    [task] = run_tasks(Run.objects.get()).values()
    caller_voice = CallerVoice(task, Setting(stage="walk"), 16_000, improvises=False)
    assert "sit outside" in asyncio.run(caller_voice.utterance(SHORT_REQUEST)).text


def test_audio_is_served_in_ranges(member, scenario):
    client = member()
    upload(client, scenario, audio_file(spoken(SHORT_REQUEST)))
    url = f"/scenarios_app/scenario/{scenario.pk}/recordings/{Take.objects.get().pk}/"
    whole = client.get(url)
    data, size = (data := whole.getvalue()), len(data)
    assert (whole["Content-Type"], whole["Accept-Ranges"], "private" in whole["Cache-Control"]) == (
        "audio/flac",
        "bytes",
        True,
    )
    for asked, first, last in [
        ("10-19", 10, 19),
        ("100-", 100, size - 1),
        ("-7", size - 7, size - 1),
        ("5-99999999", 5, size - 1),
    ]:
        part = client.get(url, headers={"Range": f"bytes={asked}"})
        assert (part.status_code, part["Content-Range"]) == (206, f"bytes {first}-{last}/{size}")
        assert part.getvalue() == data[first : last + 1]
    assert [client.get(url, headers={"Range": r}).status_code for r in (f"bytes={size}-", "bytes=-", "lines=1")] == [
        416,
        200,
        200,
    ]


def test_a_text_agent_is_played_in_text_whatever_the_hidden_boxes_say(team, member, scenario):
    spec = AgentSpec(name="Chat", connector="http", url="http://127.0.0.1:1", backend="restaurant")
    start(member(), publishing.freeze(Agent, team, spec).owner, scenario, conditions=["clean", "noise"])
    assert (Run.objects.get().planned, Run.objects.get().stages) == (2, [])


def test_a_language_with_no_voice_is_refused_before_the_run(member, scenario, bot):
    publishing.publish(scenario, booking().model_copy(update={"language": "de"}))
    assert "VOICEPROOF_VOICES" in start(member(), bot, scenario).text


def test_without_the_extra_the_portal_says_what_to_install(member, scenario, bot, monkeypatch):
    monkeypatch.setattr(extra, "MODULES", ("not_installed",))
    client = member()
    assert "install-speech" in start(client, bot, scenario).context["form"].errors["__all__"][0]
    assert "install-speech" in client.get(f"/scenarios_app/scenario/{scenario.pk}/recordings/").text


def test_a_voice_agent_is_set_up_in_the_form(member):
    client, sent = (
        member("admin"),
        {"name": "Bot", "connector": "twilio", "usd_per_minute": "0.07", "parameters": "a = b=c\r\n"},
    )
    assert (
        "wss://"
        in client.post("/evaluations/agent/add/", {**sent, "url": "https://bot.example"})
        .context["form"]
        .errors["url"][0]
    )
    client.post("/evaluations/agent/add/", {**sent, "url": "wss://bot.example/ws"})
    spec = Agent.objects.get().current.spec.settings
    assert (str(spec.usd_per_minute), spec.parameters, spec.audience) == ("0.07", {"a": "b=c"}, "wss://bot.example:443")
