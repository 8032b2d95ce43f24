"""Programs that add to the demo what it lacks, until each table has a row. They run in the installation's shell."""

SECRET_KEY = "the key of the stored data, which guards nothing"
CALLS_AND_REVIEWS = """
from decimal import Decimal
from django.utils import timezone
from evaluations.calls import recordings, deliveries, inboxes, receiving
from evaluations.storage import audio_files
from evaluations.alerts import notifying
from evaluations.review import scenario_from_call
from evaluations.scoring import regrades, scoring
from evaluations.storage import tallying
from evaluations.authoring.authoring import Author
from evaluations.audio.stored import Audio
from scenarios_app import vault
team, user = Team.objects.get(), User.objects.get()
call, author = Call.objects.filter(kind="production", verdict="failed").first(), Author(team, user, 3)
agent, ours = call.agent, {"team": team}
inboxes.set_up_inbox(author, agent, "retell", "a stored key")
for body in (call.evidence.document.encode(), b'{"events": ['):
    receiving.receive(agent, "Your own code", body)
deliveries.digest_deliveries()
regrades.start(team, regrades.plan(team, Call.objects.filter(pk=call.pk), []), user, batched=False)
scoring.score_regrades()
scenario = scenario_from_call.scenario_from(author, call)[0]
recordings.attach_if_missing(call, Audio(b"a recording", 1000, [[1], [1]]))
take = audio_files.save_file(team.pk, b"a take", "flac")
Take.objects.create(**ours, scenario=scenario, speaker="A", file=take, duration_ms=1)
notifying.save_channel(Channel(**ours, name="Hook"), "http://127.0.0.1:1/alerts", [agent])
Price.objects.create(**ours, model="our-model", input=Decimal("1.5"), output=3)
Review.objects.create(**ours, call=call, fault="grader", graded_as="failed", correction="passed", why="Made by a test.")
Comment.objects.create(**ours, call=call, author="demo", text="Made by a test.")
rubric = Metric.objects.filter(kind="judge").first()
RubricLabel.objects.create(**ours, metric=rubric, call=call, reviewer="a test", mark=1)
version = rubric.current
Experiment.objects.create(**ours, version=version, document=version.document, regrade=Regrade.objects.first())
period = {"since": call.started_at, "until": timezone.now()}
Sample.objects.create(**ours, **period, version=version, model="our-model", kind="production", judged=[[call.pk, 1]])
alert = Alert.objects.create(**ours, agent=agent, key="a test", title="Made by a test.", opened_at=timezone.now())
Notice.objects.create(**ours, alert=alert, channel=Channel.objects.last(), sent_at=timezone.now(), due_at=None)
AuditEntry.objects.create(**ours, user=user, who="demo", kind="change", action="Made by a test.")
ErasedCall.objects.create(**ours, digest="d" * 32)
Identity.objects.create(user=user, issuer="https://example.com", subject="demo")
token = ApiToken(**ours, name="CI")
token.mint(), token.save()
Team.objects.update(time_zone="Europe/Madrid", claims="está reservado", mask_patterns="POL-[0-9]+")
receiving.receive(agent, "Your own code", b'{"id": "waiting", "events": []}')
tallying.catch_up(Team.objects.get(), 60)
"""
# It is given the addresses of two stand-ins, AGENT and PLATFORM, and the platform's KEY and AGENT_ID, and a SCENARIO.
AGENTS_AND_RUNS = """
from evaluations.agents import team_models
from evaluations.authoring.starters import install_starter
from evaluations.connectors.agent import AgentSpec
from evaluations.insights import refreshing
from evaluations.platforms import accounts, syncing
from evaluations.runs import early_stop, playing, runs
from evaluations.traces import otlp, receiving
from scenarios_app import publishing
from scenarios_app.models import TokenRole
from scenarios_app.spec.documents import ReferenceText
from scenarios_app.spec.scenario import Scenario as Spec
team = Team.objects.get()
ours = {"team": team}
def new_agent(name, connector, url):
    return publishing.publish(Agent(**ours), AgentSpec(name=name, connector=connector, url=url, backend="restaurant"))
new_agent("By SIP", "sip", "sip:bot@127.0.0.1:9"), new_agent("By WebRTC", "webrtc", "http://127.0.0.1:9/api/offer")
played = new_agent("Stops early", "http", AGENT)

publishing.publish(ReferenceDocument(**ours), ReferenceText(name="Hours", text="It is shut on Sundays."))
criteria = ["It is polite.", {"text": "It keeps to the hours.", "document": "Hours"}]
file = SCENARIO | {"id": "With criteria", "expected": SCENARIO["expected"] | {"criteria": criteria}}
scenario = publishing.publish(Scenario(**ours), Spec.model_validate(file))
options = runs.RunOptions(repeats=100, stop_when=early_stop.StopWhen(0.3))
playing.play(runs.start_run(played.current, [scenario.current], options).pk)
assert Run.objects.first().saved, Run.objects.first().message
install_starter(team, "difficult_callers")
personas = runs.versions_in(Suite.objects.order_by("pk").last())
runs.cancel(runs.start_run(played.current, personas, runs.RunOptions(repeats=1)))
assert RunItem.objects.exclude(persona="").exists()

accounts.save(account := PlatformAccount(**ours, platform="retell", address=PLATFORM), KEY)
names = {"external_id": AGENT_ID, "name": "Followed", "connector": "retell_text"}
account.agents.create(**ours, **names, step=ConnectedAgent.Step.READY)
accounts.pull_now(account.agents.all()), syncing.sync_platforms()
team_models.save(LanguageModel(**ours, url="http://127.0.0.1:9/v1", model="our-model", is_drafter=True), KEY)

call = Call.objects.filter(kind="production", agent=Inbox.objects.get().agent).latest("pk")
began = int(call.started_at.timestamp() * 1000)
attributes = {"voiceproof.call_id": call.external_id, "voiceproof.stage": "model"}
receiving.receive(team.pk, [otlp.Span("a" * 32, "b" * 16, "", began, began + 400, False, attributes)])
AgentTool.objects.create(**ours, agent=call.agent, name="create_reservation", effect="creates")
SentenceReading.objects.create(**ours, digest="c" * 64, meaning="claim")
token = ApiToken(**ours, name="Agent", role=TokenRole.SENDER)
token.mint(), token.save()
Team.objects.update(numbers_of_tests="+14155550100")

refreshing.catch_up(call.agent)
topic = Topic.objects.create(**ours, agent=call.agent, shared_words="a table", given_name="Bookings")
opening = {"text": "A table, please.", "is_english": True, "state": "anchor", "vector": bytes(768), "topic": topic}
Opening.objects.update_or_create(opening, **ours, agent=call.agent, evidence=call.evidence)
TopicSummary.objects.get_or_create(**ours, agent=call.agent)
finding = {"key": "e" * 32, "summary": "Made by a test.", "call_ids": [call.pk]}
FindingCalls.objects.create(**ours, **finding, insight=Insight.objects.get(agent=call.agent))
"""
EMPTY_TABLES = """
from django.apps import apps
ours = [model for app in ("evaluations", "scenarios_app") for model in apps.get_app_config(app).get_models()]
print(json.dumps([model.__name__ for model in ours if not model.objects.exists()]))
"""
# Their rows last only while some work is under way.
MAY_BE_EMPTY = {
    *("Discard", "GradingTask", "Hold", "JudgeBatch", "JudgeReservation", "Lease"),
    *("PageTask", "Press", "PrivacyPass", "Process", "Purge", "StaleBlock"),
}
