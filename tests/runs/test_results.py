import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from evaluations.models import Run
from evaluations.runs.figures import summary_of
from tests.support.calls import scenario, summarise_grades
from tests.support.playing import agent_spec, planned, played
from tests.support.services import BOOKS_PROPERLY, error, http_agent

HOSTILE = "You're all set <script>alert(1)</script>"


@pytest.fixture
def mixed_run(team, serve):
    fates = {}
    answers = [
        http_agent(cost_usd=0.01),
        http_agent([(HOSTILE, BOOKS_PROPERLY[0][1]), *BOOKS_PROPERLY[1:]]),
        lambda _: error(500),
    ]
    service = serve(lambda body: answers[fates.setdefault(body["conversation_id"], len(fates) % 3)](body))
    return lambda repeats: played(
        planned(team, agent_spec(service.url), scenario(), scenario(id="<i>b</i>"), repeats=repeats)
    )


def test_a_stored_runs_figures_equal_those_of_its_grades(mixed_run):
    run = mixed_run(9)
    from_grades = summarise_grades([call.gradings.get().grade for call in run.calls.order_by("item", "pk")])
    apart = {"reasons": True, "scenarios": {"__all__": {"version"}}}
    assert summary_of(run).model_dump(exclude=apart) == from_grades.model_dump(exclude=apart)
    assert [(each.title, each.calls) for each in summary_of(run).reasons] == [
        (each.title, each.calls) for each in from_grades.reasons
    ]


def test_what_agents_and_authors_write_stays_text(mixed_run, member):
    run, client = mixed_run(3), member("viewer")
    call = run.calls.filter(verdict="failed").first()
    for path in (f"/evaluations/run/{run.pk}/change/", "/evaluations/call/", f"/evaluations/call/{call.pk}/change/"):
        page = client.get(path).text
        assert "&lt;script&gt;alert" in page
        assert "<script>alert" not in page
        assert "<i>b</i>" not in page


def test_pages_make_no_more_queries_for_more_rows(mixed_run, member):
    client = member("author")

    def queries(run):
        counts = []
        for path in (
            "",
            "evaluations/run/",
            f"evaluations/run/{run.pk}/change/",
            "evaluations/call/?kind=test",
            "scenarios_app/scenario/",
        ):
            with CaptureQueriesContext(connection) as captured:
                assert client.get(f"/{path}").status_code == 200
            assert not any("evaluations_evidence" in query["sql"] for query in captured)
            counts.append(len(captured))
        return counts

    queries(mixed_run(3))  # the first visit has no earlier tallies to replace
    assert queries(mixed_run(3)) == queries(mixed_run(12))


def test_the_buttons_cancel_resume_and_retry(mixed_run, member):
    run, client = mixed_run(3), member("author")
    assert "Retry 2 inconclusive" in client.get(f"/evaluations/run/{run.pk}/change/").text
    for action, status in [("retry", "queued"), ("cancel", "cancelled"), ("resume", "queued")]:
        client.post(f"/evaluations/run/{run.pk}/{action}/")
        assert Run.objects.get().status == status


@pytest.mark.parametrize(
    "query", ["run=x", "item=-1", "agent=99999999999999999999", "evidence__document__contains=a", "p=0"]
)
def test_an_odd_address_is_no_server_error(member, query):
    assert member("viewer").get(f"/evaluations/call/?{query}").status_code < 500
