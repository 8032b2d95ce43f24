"""From blind labels to a published rubric."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluations.models import Call, Metric, RubricLabel, Sample
from evaluations.scoring import scoring
from scenarios_app.models import Team
from tests.support.calls import agent, call_file, caller
from tests.support.scoring import binary, judge_answers

SECRET = "The judge's own reason"


def judge(body):
    """It fails only the rude calls, unless told to mind curt ones too."""
    asked = json.dumps(body)
    fails = "Go away" in asked or ("Nope" in asked and "curt" in asked)
    return judge_answers({"polite": "fail"} if fails else {}, SECRET)(body)


@pytest.fixture
def rubric(line, anthropic, member):
    anthropic.answer = judge
    line.use(binary("polite"), binary("clear"))
    said = ["Gladly.", "Gladly.", "Nope.", "Go away."] * 20
    line.deliver(*(call_file(caller("Hi"), agent(text), id=f"c{n}") for n, text in enumerate(said)))
    client, path = member(), f"/evaluations/metric/{Metric.objects.get(name='polite').pk}/"
    client.at = lambda page, data=None: (client.get if data is None else client.post)(path + page, data, follow=True)
    return client


def label(rubric, how_many):
    for _ in range(how_many):
        page = rubric.at("label/")
        assert SECRET not in page.text
        rubric.at("label/", {"call": page.context["call"].pk, "mark": int("Gladly" in page.text)})


def upload(rubric, text):
    return rubric.at("labels/", {"file": SimpleUploadedFile("labels.csv", text.encode())})


def test_blind_labels_calibrate_a_rubric_and_correct_its_rate(rubric, team):
    places = ["/?kind=production", "/evaluations/call/", "/evaluations/call/trends/report/?kind=production"]
    call = f"/evaluations/call/{Call.objects.first().pk}/change/"
    assert rubric.get(call).text.count("Not calibrated") == 2
    assert all("polite" in rubric.get(place).text.partition("Not calibrated")[2][:600] for place in places)
    rubric.at("sample/", {})
    label(rubric, 29)
    assert ("Not calibrated" in (page := rubric.at("calibration/")).text, page.context["corrected"].rate) == (
        True,
        None,
    )
    label(rubric, 1)
    page, head = rubric.at("calibration/"), Sample.objects.get().judged[:30]
    curt = Call.objects.filter(pk__in=[pk for pk, _ in head], transcript__text__contains="Nope").count()
    assert (page.context["of"].agreement.matrix[0][1], len(page.context["disagreements"])) == (curt, curt)
    raw, corrected, *_ = page.context["corrected"]
    rest = (60 - sum(mark for _, mark in head)) / 50
    assert (raw.value, corrected.value) == (0.75, pytest.approx(rest - curt / 30))
    rubric.at("sample/", {})
    assert rubric.at("calibration/").context["corrected"].rate == corrected
    page = upload(rubric, "call,label\n" + "".join(f"c{n},{'pass' if n % 4 < 2 else 'fail'}\n" for n in range(80)))
    assert ("Not calibrated" in page.text, rubric.get(call).text.count("Not calibrated")) == (False, 1)
    Team.objects.update(judge_model="claude-another")
    assert "Not calibrated" in rubric.at("calibration/").text


def test_with_too_little_the_page_says_why_there_is_no_figure(rubric):
    assert "No call has both a label and a verdict" in rubric.at("calibration/").text
    assert "at least two calls" in upload(rubric, "call,label\nc0,pass").text
    assert "Every label is the same" in upload(rubric, "call,label\nc1,pass").text


def test_labels_are_imported_as_people_save_them_or_not_at_all(rubric):
    page = upload(rubric, "Labels, week 1\n\nCall;LABEL;Reviewer\nc0;Pass;a\nc2;NO;a\n\nc2;yes;b\nc3;;a\nc0;1;b\n")
    of = page.context["of"]
    assert (of.split, of.between_reviewers.rate.value, of.agreement.rate.n) == (1, 0.5, 1)
    page = upload(rubric, "call,label\nc5,pass\nc999,pass\nc6,maybe\nc5,fail")
    assert all(fault in page.text for fault in ("Row 3: No call has", "Row 4: ", "Row 5: The same reviewer"))
    assert RubricLabel.objects.count() == 4


def test_picked_labels_never_correct_the_rate(rubric):
    rubric.at("sample/", {})
    picked = Call.objects.filter(pk__in=[pk for pk, _ in Sample.objects.get().judged[1:]])
    page = upload(rubric, "call,label\n" + "".join(f"#{call.pk},fail\n" for call in picked))
    assert (page.context["of"].is_calibrated, page.context["corrected"].rate) == (False, None)


def test_calls_that_nobody_could_label_widen_the_interval_and_poor_agreement_is_no_calibration(rubric):
    rubric.at("sample/", {})
    rows = "".join(f"c{n},{'Y' if n % 4 < 2 else 'N/A'},x\n" for n in range(80))
    corrected = upload(rubric, f"Call ID,Label,Review notes\n{rows}").context["corrected"]
    assert (corrected.unsure, corrected.rate.value, corrected.rate.low < 0.5) == (40, 0.75, True)
    assert "too little" in upload(rubric, "call,label\n" + "".join(f"c{n},{int(n % 4 == 3)}\n" for n in range(80))).text


def test_what_was_said_of_a_call_before_it_grew_is_left_out(rubric, line):
    upload(rubric, "call,label\nc0,pass")
    line.deliver(call_file(caller("Hi"), agent("Gladly."), caller("And?"), agent("Go away."), id="c0"))
    assert rubric.at("calibration/").context["of"].agreement.rate.n == 0
    of = upload(rubric, "call,label\nc0,fail").context["of"]
    assert (of.agreement.rate.value, of.consistency.n) == (1, 0)


def test_the_workbench_shows_what_a_rewording_fixes_and_publishes_it_calibrated(rubric, line, anthropic):
    upload(rubric, "call,label\n" + "".join(f"c{n},{'pass' if n % 4 < 2 else 'fail'}\n" for n in range(40)))
    draft = {"name": "polite", "prompt": "Was it polite, and never curt?", "speaker": "agent", "scoring": "binary"}
    asked = len(anthropic.bodies)
    assert "40 calls would cost about $" in rubric.at("workbench/", draft).text
    assert "another speaker or scale" in rubric.at("workbench/", {**draft, "speaker": "caller", "run": ""}).text
    tried = rubric.at("workbench/", {**draft, "run": "", "company": line.pk}).context["shown"]
    scoring.score_regrades()
    assert "10 fixed, 0 broken" in rubric.at(f"workbench/?try={tried.pk}").text
    assert (len(anthropic.bodies) - asked, Call.objects.filter(verdict="failed").count()) == (40, 20)
    assert "Was it clear?" in json.dumps(anthropic.bodies[-1])
    of = rubric.at("publish/", {"try": tried.pk}).context["of"]
    assert (of.version.number, of.is_calibrated, of.agreement.kappa) == (2, True, 1)
    assert rubric.at("calibration/?version=1").context["of"].agreement.rate.value == 0.75

    alone = rubric.at("workbench/", {**draft, "run": ""}).context["shown"]
    scoring.score_regrades()
    assert "Was it clear?" not in json.dumps(anthropic.bodies[-1])
    assert "0 fixed, 0 broken" in rubric.at(f"workbench/?try={alone.pk}").text
    assert rubric.at("calibration/").context["of"].consistency.n == 0
    rubric.at("workbench/", {**draft, "run": "", "company": line.pk})
    scoring.score_regrades()
    assert rubric.at("calibration/").context["of"].consistency.n == 40


def test_a_judges_outage_is_no_verdict_to_agree_with(rubric, line, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    line.deliver(*(call_file(caller("Hi"), agent("Later."), id=f"late{n}") for n in range(30)))
    of = upload(rubric, "call,label\n" + "".join(f"late{n},pass\n" for n in range(30))).context["of"]
    assert (of.is_calibrated, of.unjudged) == (False, 30)


def test_a_renamed_rubric_keeps_its_calibration_and_its_sample(rubric):
    upload(rubric, "call,label\n" + "".join(f"c{n},{int(n % 4 < 3)}\n" for n in range(80)))
    rubric.at("sample/", {})
    rubric.at("change/", {**binary("polite"), "name": "Courteous", "speaker": "agent", "scoring": "binary", "base": 1})
    of = rubric.at("calibration/").context["of"]
    assert (of.rubric.name, of.is_calibrated, of.agreement.rate.n, bool(of.sample)) == ("Courteous", True, 80, True)
    assert rubric.get(f"/evaluations/call/{Call.objects.first().pk}/change/").text.count("Not calibrated") == 1


def test_the_workbench_runs_the_calls_that_it_counted(rubric):
    upload(rubric, "call,label\nc0,pass\nc1,pass\nc2,unsure")
    page = rubric.at("workbench/")
    upload(rubric, "call,label\nc3,fail")
    form = {**binary("polite"), "speaker": "agent", "scoring": "binary", "counted": page.context["counted"], "run": ""}
    assert ("2 labelled calls" in page.text, rubric.at("workbench/", form).context["shown"].regrade.planned) == (
        True,
        2,
    )
