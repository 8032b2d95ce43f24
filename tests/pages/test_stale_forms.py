"""Two people with the same page open."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from evaluations.models import Agent, Call, Metric, ScorecardEntry
from scenarios_app.admin.base import url_of
from scenarios_app.models import Backend, Scenario, Suite, Team
from tests.support.forms import Page, main_form
from tests.support.routes import MODELS, registered_models, routes, rows, visit  # noqa: F401

pytestmark = pytest.mark.usefixtures("rows")
ONLY_LISTED = ("auditentry", "process")  # a row of these has no page
# The forms on these pages add or start something, but for a review, whose own guard tests/review covers.
NOT_EDITORS = ("_workbench", "_calibration", "_label", "_incoming", "_recordings", "_mend", "_make_scenario")
NOT_EDITORS += ("call_change", "run_change", "regrade_change", "review_change", "delivery_change")


@pytest.fixture
def admin(member):
    return member("admin")


def opened(client, url):
    """Returns what saves the page as it is now, with some changes."""
    form = main_form(client.get(url))
    return lambda **changes: client.post(url, form | changes)


def save_draft(client, row, base, change, **more):
    draft = row.versions.get(number=base).spec.document()
    change(draft)
    sent = {"pk": row.pk, "base": base, "draft": draft, **more}
    answer = client.post(f"/scenarios_app/{row._meta.model_name}/save/", sent, content_type="application/json").json()
    row.refresh_from_db()
    return answer


def test_every_form_of_a_stored_row_says_what_it_was_opened_with(admin, rows):  # noqa: F811
    """A new page fails here until its form is a `MergingForm`, or a versioned document's."""
    assert {model._meta.model_name for model in registered_models()} == {*MODELS, *ONLY_LISTED}
    guarded, reader = set(), SimpleNamespace(get=admin.get, post=admin.get)  # it presses no buttons
    for name, path in routes():
        if "<" not in path or name.endswith((*NOT_EDITORS, "_delete", "_remove")):
            continue
        response = visit(reader, path, rows)
        if response.status_code != 200 or "html" not in response["Content-Type"]:
            continue
        for form in (form for form in Page(response).forms if form.method == "post" and form.filled):
            assert form.hidden.get("seen") or form.hidden.get("base"), name
            guarded.add(name.split("_")[-2])
    assert guarded >= {"agent", "channel", "membership", "metric", "price", "schedule", "suite", "team", "watch"}


@pytest.mark.parametrize(
    ("model", "theirs", "mine", "clashing"),
    [
        ("team", {"days_of_calls": "400"}, {"claims": "sorted\r\nall done"}, "500"),
        ("suite", {"name": "Theirs"}, {"description": "Mine"}, "<b>Ours</b>"),
        ("price", {"model": "theirs"}, {"input": "7.000000"}, "ours"),
        ("watch", {"calls": "77"}, {"limit": "2.5"}, "88"),
        ("channel", {"name": "Theirs"}, {}, "Ours"),
        ("schedule", {"name": "Theirs"}, {"repeats": "7"}, "Ours"),
        ("agent", {"name": "Theirs"}, {"timeout_seconds": "7.0"}, "Ours"),
        ("metric", {"name": "Theirs"}, {"description": "Mine"}, "Ours"),
    ],
)
def test_other_fields_merge_and_the_same_field_asks(admin, rows, model, theirs, mine, clashing):  # noqa: F811
    row = MODELS[model].objects.get(pk=rows[model])
    if model == "schedule":
        type(row).objects.update(when="daily at 02:00", time_zone="UTC", repeats=1)
    url, [(field, their_value)] = url_of(row), theirs.items()
    first, second, third = (opened(admin, url) for _ in range(3))

    def stored():
        form = main_form(admin.get(url))
        return {name: form[name].strip() for name in theirs | mine}

    assert (first(**theirs).status_code, second(**mine).status_code) == (302, 302)
    assert stored() == theirs | mine

    refused = third(**{field: clashing})
    assert (f"<i>Theirs</i> {their_value}" in refused.text, "<b>Ours" in refused.text) == (True, False)
    assert stored() == theirs | mine
    assert admin.post(url, main_form(refused)).status_code == 302
    assert stored() == {field: clashing, **mine}


def test_an_untouched_role_is_not_put_back(admin, rows):  # noqa: F811
    membership = MODELS["membership"].objects.get(pk=rows["membership"])
    first, second = opened(admin, url_of(membership)), opened(admin, url_of(membership))
    first(role=2)
    second()
    membership.refresh_from_db()
    assert membership.role == 2


def test_ticks_merge_one_by_one(admin):
    suite, (a, b, c, d) = Suite.objects.get(), Scenario.objects.values_list("pk", flat=True)[:4]
    suite.scenarios.set([a, b])
    first, second = opened(admin, url_of(suite)), opened(admin, url_of(suite))
    first(scenarios=[b, c])
    second(scenarios=[a, b, d])
    assert set(suite.scenarios.values_list("pk", flat=True)) == {b, c, d}


def test_a_scorecard_merges_and_a_removed_metric_clashes_with_its_new_weight(admin):
    url = url_of(Agent.objects.get(), "evaluation")
    a, b, *_ = (row.pk for row in Metric.objects.all() if getattr(row.current.spec, "scoring", "") == "scale")
    first, second = opened(admin, url), opened(admin, url)
    first(**{f"agent-{a}-picked": "on"}, agent_minimum=3)
    second(**{f"agent-{b}-picked": "on"})
    assert (ScorecardEntry.objects.count(), Agent.objects.get().agent_minimum) == (2, 3)

    first, second = opened(admin, url), opened(admin, url)
    first(**{f"agent-{b}-picked": "on"})
    refused = second(**{f"agent-{a}-picked": "on", f"agent-{b}-picked": "on", f"agent-{a}-weight": 3})
    assert ("<i>Theirs</i> No" in refused.text, main_form(refused)[f"agent-{a}-weight"]) == (True, "3")


def test_a_backend_merges_unless_the_result_would_be_invalid(admin):
    backend = Backend.objects.get()
    save_draft(admin, backend, 1, lambda draft: draft["tools"][0].update(description="Theirs"))
    save_draft(admin, backend, 1, lambda draft: draft["tools"][1].update(description="Mine"))
    assert [tool.description for tool in backend.current.spec.tools[:2]] == ["Theirs", "Mine"]

    table = {"name": "spare", "columns": [{"name": "id"}]}
    tool = {"name": "look", "description": "Look.", "steps": [{"do": "find", "table": "spare"}]}
    save_draft(admin, backend, 3, lambda draft: draft["tables"].append(table))
    save_draft(admin, backend, 4, lambda draft: draft["tables"].pop())
    conflict = save_draft(admin, backend, 4, lambda draft: draft["tools"].append(tool))["conflict"]
    assert ("cannot be put together" in conflict["html"], backend.current.number) == (True, 5)
    save_draft(admin, backend, 4, lambda draft: draft["tools"].append(tool), overruled=conflict["keys"])
    assert backend.current.spec.tools[-1].name == "look"


def test_overruling_one_save_does_not_overrule_the_next(admin):
    row = Scenario.objects.first()
    save_draft(admin, row, 1, lambda draft: draft.update(description="Theirs"))
    keys = save_draft(admin, row, 1, lambda draft: draft.update(description="Mine"))["conflict"]["keys"]
    save_draft(admin, row, 2, lambda draft: draft.update(description="Later"))
    again = save_draft(admin, row, 1, lambda draft: draft.update(description="Mine"), overruled=keys)
    assert ("Later" in again["conflict"]["html"], row.description) == (True, "Later")


def test_an_old_history_page_does_not_replace_a_newer_save(admin):
    row = Scenario.objects.first()
    save_draft(admin, row, 1, lambda draft: draft.update(description="Second"))
    form = main_form(admin.get(url_of(row, "history")))
    save_draft(admin, row, 2, lambda draft: draft.update(description="Third"))
    answer = admin.post(f"/scenarios_app/scenario/{row.pk}/restore/1/", form, follow=True)
    assert "saved version 3 after you opened the page" in answer.text
    assert Scenario.objects.get(pk=row.pk).description == "Third"


def test_an_old_version_is_shown_and_cannot_be_saved(admin):
    url = url_of(Agent.objects.get())
    opened(admin, url)(name="Renamed")
    old = admin.get(f"{url}?version=1").text
    assert ("version 1, not the current one" in old, 'value="Secret agent"' in old) == (True, True)
    assert ">Save<" not in old
    assert "not the current one" not in admin.get(f"{url}?version=2").text
    assert [admin.get(f"{url}?version={bad}").status_code for bad in ("3", "x", "9" * 30)] == [404] * 3


def test_only_asking_takes_a_document_out_of_the_archive(admin):
    row = Scenario.objects.first()
    Scenario.objects.update(archived=True)
    tried = save_draft(
        admin, row, 1, lambda draft: draft.update(description="New"), extra={"agent": Agent.objects.get().pk}
    )
    assert ("?tried" in tried["go"], row.archived) == (True, True)
    assert "This is archived" in admin.get(url_of(row)).text
    admin.post(url_of(row, "unarchive_one"))
    assert list(Scenario.objects.filter(archived=False)) == [row]


def test_a_retention_is_saved_only_once_what_it_deletes_is_agreed_to(admin, team):
    Call.objects.update(kind=Call.Kind.PRODUCTION, started_at=timezone.now() - timedelta(days=10))
    save = opened(admin, url_of(team))
    asked = save(days_of_recordings=7)
    assert "0 production calls and 1 recording" in asked.text
    agreed = asked.context["adminform"].form.question["answer"]
    for answer in ("", "on", agreed):
        assert "1 production call and 1 recording" in save(days_of_calls=7, agreed=answer).text
    assert Team.objects.values_list("days_of_calls", "days_of_recordings").get() == (None, None)
    assert save(days_of_recordings=7, agreed=agreed).status_code == 302
    assert opened(admin, url_of(team))(days_of_recordings=8).status_code == 302
