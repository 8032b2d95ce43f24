"""Criteria, documents and must-pass metrics in stored runs."""

from datetime import timedelta
from decimal import Decimal

import pytest
from aiohttp import web
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from evaluations.authoring import transfer
from evaluations.authoring.authoring import Author
from evaluations.core.comparison import compare
from evaluations.core.gate import FAILED, INCONCLUSIVE, gate
from evaluations.dashboards.trends import Period, Trends
from evaluations.models import Call, Grading, GradingTask, Metric, Run
from evaluations.review import labelling, rubric_marks
from evaluations.review.calibration import Calibration
from evaluations.runs import runs
from evaluations.runs.figures import summary_of
from evaluations.runs.junit import junit_download
from evaluations.runs.sides import side_of
from evaluations.scoring import current_results, scorecards, scoring
from evaluations.storage import storing, tallying
from scenarios_app import publishing
from scenarios_app.admin.base import url_of
from scenarios_app.models import ReferenceDocument, Role, Scenario, Team
from scenarios_app.spec import scenario
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.documents import ReferenceText
from tests.support.playing import agent_spec, planned, played
from tests.support.scoring import BOOKED, binary, card, judge_answers

SAYS_SUNDAYS = {"kind": "said", "text": "Sundays"}
NEVER_SHUT = {"name": "Never shut", "kind": "not_said", "text": "shut", "must_pass": True}
FAILS = judge_answers({"right_days": "fail"}, 'It said "shut on Sundays" [2].')


def sunday(*criteria, name="Sunday"):
    expected = {"checks": [SAYS_SUNDAYS], "criteria": list(criteria)}
    return parse(scenario.Scenario, {"id": name, "input": {"turns": ["Open on Sunday?"]}, "expected": expected})


def write_policy(team, text):
    publishing.publish(publishing.named(ReferenceDocument, team, "Policy"), ReferenceText(name="Policy", text=text))


def verdicts(run):
    run.refresh_from_db()
    return run.passed, run.failed, run.inconclusive


@pytest.fixture
def service(serve):
    return serve(lambda body: {"say": "We are shut on Sundays.", "cost_usd": 0.0001})


@pytest.fixture
def plan(team, service):
    return lambda *specs, repeats=2, **options: planned(
        team, agent_spec(service.url), *specs, repeats=repeats, **options
    )


def test_a_failed_criterion_fails_the_run_and_shows_beside_the_task(team, member, plan, anthropic):
    anthropic.answer = FAILS
    scorecard = scorecards.freeze(team, card(binary("kind")))
    run = played(plan(sunday("Right days", "Polite"), sunday("Polite", name="Other"), scorecard=scorecard))
    summary = summary_of(run)
    assert (verdicts(run), len(anthropic.bodies), GradingTask.objects.count()) == ((2, 2, 0), 4, 0)
    assert (summary.task.value, summary.conversation.value, gate(summary, None, None).status) == (1, 0.5, FAILED)
    assert summary.cost.judge_usd == run.judge_usd > 0
    assert summary.cost.total_usd == run.spent_usd - run.judge_usd
    assert b"Task: passed. Conversation: failed." in junit_download(run).content

    tallying.tally_stale_blocks()
    today = timezone.now().astimezone(team.zone).date()
    figures = Trends.of(team, Period("test", today - timedelta(days=1), today)).total
    assert (figures.task, figures.conversation) == (summary.task, summary.conversation)
    viewer = member("viewer")
    assert "Not met: Right days" in viewer.get(url_of(run)).text
    assert "&quot;shut on Sundays&quot;" in viewer.get(url_of(run.calls.filter(verdict="failed").first())).text


def test_a_must_pass_metric_counts_and_a_baseline_made_without_it_is_not_compared(team, plan):
    before = played(plan(sunday()))
    after = played(plan(sunday(), scorecard=scorecards.freeze(team, card(NEVER_SHUT))))
    assert (verdicts(before), verdicts(after)) == ((2, 0, 0), (0, 2, 0))
    comparison = compare(side_of([before]), side_of([after]))
    assert not comparison.regressed
    assert "must-pass metrics" in comparison.warnings[-1]
    assert gate(summary_of(after), None, comparison).status == INCONCLUSIVE

    storing.await_scoring(list(after.calls.all()), scorecards.freeze(team, card(BOOKED)).pk)
    scoring.score_new_calls()
    assert verdicts(after) == (0, 2, 0)


def test_a_run_with_no_judge_is_refused_unless_its_criteria_are_optional(plan, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    with pytest.raises(BadInput, match="need a judge"):
        plan(sunday("Polite"))
    assert not Run.objects.exists()
    assert verdicts(played(plan(sunday({"text": "Polite", "mandatory": False})))) == (2, 0, 0)


def test_a_worker_with_no_judge_plays_nothing(plan, service, anthropic, monkeypatch):
    run = plan(sunday("Polite"))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "need a judge" in played(run).message
    assert not service.bodies


def test_trials_are_judged_again_without_being_played_again(team, member, plan, service, anthropic):
    Team.objects.update(judge_daily_cap_usd=0)
    run = played(plan(sunday("Right days"), cap_usd=Decimal(1)))
    assert (verdicts(run), len(anthropic.bodies)) == ((0, 0, 2), 0)
    author = member()
    assert "Judge 2 again" in author.get(url_of(run)).text

    Team.objects.update(judge_daily_cap_usd=None)
    with pytest.raises(BadInput, match="Raise the cap"):
        runs.judge_again(run, Decimal("0.000001"))
    anthropic.answer = FAILS
    for _ in range(2):
        author.post(url_of(run, "judge"))
    scoring.score_new_calls()
    assert (verdicts(run), len(anthropic.bodies), len(service.bodies)) == ((0, 2, 0), 2, 2)
    assert run.judge_usd == summary_of(run).cost.judge_usd
    with pytest.raises(BadInput, match="no trials that wait"):
        runs.judge_again(run)
    first, last = run.calls.first().gradings.order_by("pk")
    with pytest.raises(BadInput, match="has decided"):
        current_results.go_back_to(first, last.pk)


def test_the_judge_is_asked_again_by_itself_after_an_outage(plan, anthropic):
    anthropic.answer = lambda body: web.Response(status=500)
    run = played(plan(sunday("Polite"), repeats=1))
    assert (verdicts(run), run.calls.get().gradings.get().grade.cause) == ((0, 0, 1), "grader")
    anthropic.answer = judge_answers()
    GradingTask.objects.update(due_at=timezone.now())
    scoring.score_new_calls()
    assert verdicts(run) == (1, 0, 0)


def test_a_wrong_key_stops_the_run(plan, anthropic):
    anthropic.answer = lambda body: web.Response(status=401)
    run = played(plan(sunday("Polite"), repeats=5, concurrency=1))
    assert (run.status, verdicts(run)) == ("stopped", (0, 0, 1))
    assert "The judge cannot be asked" in run.message


def test_the_judge_counts_against_the_cap_of_the_run(plan, anthropic):
    a_trial = played(plan(sunday("Polite"), repeats=1)).spent_usd
    run = played(plan(sunday("Polite"), repeats=10, cap_usd=a_trial * Decimal("2.5")))
    assert (run.status, run.done) == ("stopped", 2)


def test_a_run_keeps_the_document_that_it_began_with(team, member, plan, anthropic):
    spec = sunday({"text": "Right days", "document": "Policy"})
    with pytest.raises(BadInput, match="needs the document"):
        plan(spec)
    write_policy(team, "Shut since the flood.")
    before = plan(spec, repeats=1)
    write_policy(team, "Open all week.")
    played(before)
    assert "since the flood" in str(anthropic.bodies)
    assert "Shut since the flood." in member("viewer").get(url_of(before.calls.get())).text
    assert compare(side_of([before]), side_of([played(plan(spec, repeats=1))])).unpaired == ["Sunday"]


def test_a_document_is_uploaded_exported_and_imported(team, member):
    author, add = member(), reverse("admin:scenarios_app_referencedocument_add")
    assert "Only a .txt or .md" in author.post(add, {"file": SimpleUploadedFile("Policy.pdf", b"%PDF")}).text
    author.post(add, {"file": SimpleUploadedFile("Policy.txt", b"\xef\xbb\xbfNo refunds.\r\nEver.\r\n")})
    assert "Another document has this name" in author.post(add, {"name": "Policy", "text": "Mine"}).text
    publishing.freeze(Scenario, team, sunday({"text": "Right days", "document": "Policy"}))

    exported = transfer.export(team, Scenario.objects.all()).model_dump_json(exclude_defaults=True)
    other = Author(Team.objects.create(name="Other"), None, Role.ADMIN)
    preview = transfer.plan_file(other, exported.encode(), "export.json", "")
    transfer.apply(other, preview.bundle(), preview.seen(), "")
    assert ReferenceDocument.objects.get(team=other.team).current.spec.text == "No refunds.\nEver."


def test_a_criterion_is_labelled_and_measured_as_a_rubric_is(member, plan, anthropic):
    anthropic.answer = FAILS
    run = played(plan(sunday("Polite", {"text": "Right days", "reference": "Open all week."})))
    author = member()
    for _ in range(2):
        assert (
            author.post(url_of(run.calls.first(), "calibrate_criterion"), {"criterion": 1}, follow=True).status_code
            == 200
        )
    metric = Metric.objects.get()
    assert "Open all week." in author.post(url_of(metric, "draw_sample"), follow=True).text
    for mark, call in enumerate(Call.objects.all()):
        author.post(url_of(metric, "label"), {"call": call.pk, "mark": mark})
    assert sorted(Calibration(metric.current).pairs) == [(0, 0), (1, 0)]


def test_the_workbench_tells_the_judge_what_the_run_told_it(team, member, service, anthropic):
    anthropic.answer = FAILS
    write_policy(team, "Open all week.")
    spec = sunday("Polite", {"text": "Right days", "document": "Policy"})
    prompt = 'You mind the {{place | default: "shop"}}.'
    run = played(planned(team, agent_spec(service.url, prompt=prompt), spec, repeats=2))
    author = member()
    author.post(url_of(run.calls.first(), "calibrate_criterion"), {"criterion": 1})
    of, calls = Calibration(Metric.objects.get().current), list(run.calls.values_list("pk", flat=True))
    labelling.save_labels(of, {(call, "reviewer"): 1 for call in calls})
    before = (verdicts(run), run.judge_usd)

    anthropic.answer = judge_answers({"right_days": "pass"}, "It named the days [2].")
    tried = labelling.experiment(of, of.rubric.model_copy(update={"prompt": "It names the days."}), None, calls, None)
    scoring.score_regrades()
    told = anthropic.bodies[-1]["system"][0]["text"]
    for part in ('"criterion":"It names the days."', '"document":"Policy"', "Open all week.", "You mind the shop."):
        assert part in told
    assert "Polite" not in told
    marks = rubric_marks.judged_marks(tried.spec, of.names, of.model, Grading.objects.filter(regrade=tried.regrade))
    assert [each.mark for each in marks] == [1, 1]
    pages = [
        f"{url_of(of.version.owner, 'workbench')}?try={tried.pk}",
        url_of(tried.regrade),
        url_of(run.calls.first()),
    ]
    assert [author.get(page).status_code for page in pages] == [200] * 3
    assert (verdicts(run), run.judge_usd) == before
    assert set(run.calls.values_list("verdict", flat=True)) == {"failed"}


def test_a_long_criterion_is_shortened_at_the_end_of_a_word(plan, anthropic):
    anthropic.answer = judge_answers({("appointment_" * 5)[:50]: "fail"}, "No [2].")
    run = played(plan(sunday("appointment " * 30), repeats=1))
    [(title, sentence)] = Grading.objects.get(call__run=run).grade.conversation_reasons.items()
    assert title.endswith(" appointment…")
    assert " appointment…” was not met." in sentence
