"""The routes. Each parses, authorises and calls a service or a report."""

from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, Literal

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import register_converter
from django.urls.converters import PathConverter
from django.utils import timezone
from ninja import Field, NinjaAPI, Query, Schema, Status
from ninja.errors import HttpError, ValidationError
from ninja.pagination import paginate
from ninja.parser import Parser
from ninja.renderers import JSONRenderer
from ninja.responses import NinjaJSONEncoder

from evaluations.api.v1 import shapes
from evaluations.api.v1.access import ApiRequest, TeamToken, row, rows
from evaluations.api.v1.paging import LARGEST_ID, CallPages, Pages
from evaluations.authoring import authoring
from evaluations.calls import deleting
from evaluations.calls.history import Search
from evaluations.core.comparison import Comparison, compare
from evaluations.dashboards import breakdown
from evaluations.dashboards.trends import LONGEST_DAYS, USUAL_DAYS, Period, Trends
from evaluations.insights import refreshing, stored
from evaluations.insights.search.findings import Findings
from evaluations.insights.topics.reading import topics_json
from evaluations.models import Agent, Call, Delivery, Grading, Run
from evaluations.runs import run_requests, runs
from evaluations.runs.figures import scoring_of, summary_of
from evaluations.runs.junit import junit_download
from evaluations.runs.request import RunRequest
from evaluations.runs.sides import facts_of, side_of
from evaluations.storage import tallying
from evaluations.storage.labels import label_text
from scenarios_app import publishing
from scenarios_app.models import Role, Scenario, Suite
from scenarios_app.spec import scenario
from scenarios_app.spec.base import PROBLEMS_EXPLAINED, BadInput, problems_in, suggestion
from scenarios_app.spec.files import authored_json
from scenarios_app.spec.fit import misfits

Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Day = Annotated[date, Field(gt=date(1971, 1, 1), lt=date(9000, 1, 1))]
Share = Annotated[float, Field(ge=0, le=1)]
Words = Annotated[str, Field(max_length=300, pattern=r"^[^\x00]*$")]


class BoundedJson(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return authored_json(request.body, "The body")


class AmountsAsNumbers(NinjaJSONEncoder):
    def default(self, value: Any) -> Any:
        return float(value) if isinstance(value, Decimal) else super().default(value)


class Json(JSONRenderer):
    encoder_class = AmountsAsNumbers


api = NinjaAPI(
    title="Voiceproof",
    version="1",
    description="Send a team's token as `Authorization: Bearer vp_…`. An admin makes one under API tokens.",
    auth=TeamToken(),
    parser=BoundedJson(),
    renderer=Json(),
    docs_url=None,
    urls_namespace="api",
)
TROUBLES = dict.fromkeys((400, 401, 403, 404, 413, 429), shapes.Refusal)
XML = {"responses": {200: {"content": {"application/xml": {"schema": {"type": "string"}}}}}}


def get(path: str, shape: Any, tag: str, **options: Any) -> Any:
    return api.get(path, response={200: shape, **TROUBLES}, tags=[tag], **options)


def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "voiceproof/api.html")


@api.exception_handler(BadInput)
def _refuse(request: HttpRequest, error: BadInput) -> HttpResponse:
    return api.create_response(request, {"detail": str(error)}, status=400)


@api.exception_handler(ValidationError)
def _explain(request: HttpRequest, error: ValidationError) -> HttpResponse:
    in_body = request.body and error.errors[0]["loc"][0] == "body"
    data = authored_json(request.body, "The body") if in_body else request.GET.dict()
    return _refuse(request, BadInput(problems_in(error.errors[:PROBLEMS_EXPLAINED], data)))


@get("/agents", list[shapes.Document], "Set-up")
@paginate(Pages)
def list_agents(request: ApiRequest) -> Any:
    return rows(request, Agent).select_related("current").defer("current__document")


@get("/suites", list[shapes.Named], "Set-up")
@paginate(Pages)
def list_suites(request: ApiRequest) -> Any:
    return rows(request, Suite)


@get("/scenarios", list[shapes.ScenarioItem], "Set-up")
@paginate(Pages)
def list_scenarios(request: ApiRequest, suite: Id | None = None) -> Any:
    found = rows(request, Scenario).select_related("current").defer("current__document")
    return found.filter(suites=suite) if suite else found


@get("/scenarios/{int:pk}", shapes.ScenarioWhole, "Set-up")
def get_scenario(request: ApiRequest, pk: int) -> Any:
    return row(request, Scenario, pk)


@api.post("/scenarios", response={200: shapes.ScenarioWhole, **TROUBLES}, tags=["Set-up"])
def save_scenario(request: ApiRequest, file: scenario.Scenario) -> Any:
    """Send a scenario file. If the team has a scenario with its `id`, this becomes that one's current version."""
    backend = authoring.team_backend(request.auth.team, file.backend) if file.backend else None
    if problems := misfits(file, backend) if backend else []:
        raise BadInput(problems)
    saved = publishing.named(Scenario, request.auth.team, file.id)
    authoring.save_scenario(request.auth, saved, file, None, "From the API")
    return saved


@get("/runs", list[shapes.RunItem], "Runs")
@paginate(Pages)
def list_runs(request: ApiRequest, agent: Id | None = None) -> Any:
    found = rows(request, Run).select_related("agent_version__owner").defer("agent_version__document")
    return found.filter(agent_version__owner=agent) if agent else found


@api.post("/runs", response={201: shapes.RunItem, **TROUBLES}, tags=["Runs"])
def start_run(request: ApiRequest, asked: RunRequest) -> Any:
    """It is played by the portal's workers. Ask for it again until it is no longer `busy`."""
    run = run_requests.plan(request.auth, asked, aside=True)
    transaction.on_commit(partial(runs.dispatch, run))
    return Status(201, run)


@get("/runs/{int:pk}", shapes.RunWhole, "Runs")
def get_run(request: ApiRequest, pk: int) -> Any:
    run = row(request, Run, pk)
    busy = run.active or run.leases.exists() or scoring_of(run).exists()
    return {**dict(summary_of(run)), "run": facts_of(run), "busy": busy}


@api.post("/runs/{int:pk}/cancel", response={200: shapes.RunItem, **TROUBLES}, tags=["Runs"])
def cancel_run(request: ApiRequest, pk: int) -> Any:
    runs.cancel(row(request, Run, pk))
    return row(request, Run, pk)


@api.post("/runs/{int:pk}/judge", response={200: shapes.RunItem, **TROUBLES}, tags=["Runs"])
def judge_run_again(request: ApiRequest, pk: int) -> Any:
    """Put the trials that the judge failed to answer about to it again. None is played again."""
    runs.judge_again(row(request, Run, pk))
    return row(request, Run, pk)


@get("/runs/{int:pk}/results", list[shapes.TrialResult], "Runs")
@paginate(Pages)
def list_results(request: ApiRequest, pk: int) -> Any:
    trials = Grading.objects.filter(call__run=row(request, Run, pk), call__superseded=False, current=True)
    return trials.select_related("call__trial")


@get("/runs/{int:pk}/junit", None, "Runs", openapi_extra=XML)
def get_junit(request: ApiRequest, pk: int, min_pass_rate: Share | None = None, baseline: Id | None = None) -> Any:
    """What `voiceproof run --junit` writes, with the same gate. `baseline` is a run's number."""
    return junit_download(row(request, Run, pk), min_pass_rate, row(request, Run, baseline) if baseline else None)


@get("/compare", Comparison, "Runs")
def compare_runs(request: ApiRequest, before: Id, after: Id) -> Any:
    return compare(*(side_of([row(request, Run, pk)]) for pk in (before, after)))  # type: ignore[arg-type]


class CallFilters(Schema):
    kind: Literal["production", "test"] | None = None
    agent: Id | None = None
    run: Id | None = None
    external_id: Words = Field("", description="The id that the call came with")
    result: Literal["passed", "failed", "inconclusive", "agent_failed", "caller_failed", "ungraded"] | None = None
    verdicts: Literal["reviewed", "graded"] = Field("reviewed", description="Which verdict `result` goes by")
    review: Literal["reviewed", "overruled", "assistant", "outside", "grader", "unsorted"] | None = None
    since: Day | None = None
    until: Day | None = None
    metric: Words = Field("", description="A metric that failed")
    metadata: Words = Field("", description="name=value, of the metadata or of a metric that describes calls")
    disposition: Literal["contained", "transferred", "abandoned", "unknown"] | None = None
    tool: Words = Field("", description="A tool that was used")
    failed_tool: Words = Field("", description="A tool that failed")
    q: Words = Field("", description="Words that were said, or a call's id")


@get("/calls", list[shapes.CallItem], "Calls")
@paginate(CallPages)
def list_calls(request: ApiRequest, filters: Query[CallFilters]) -> Any:
    known = [*CallFilters.model_fields, *Pages.Input.model_fields]
    if unknown := next((name for name in request.GET if name not in known), None):  # or it would list every call
        raise BadInput(f'There is no filter "{unknown}". {suggestion(unknown, known)}')
    label = label_text(*filters.metadata.partition("=")[::2]) if filters.metadata else ""
    search = Search(metadata=label, **filters.model_dump(exclude_none=True, exclude={"metadata"}))
    return search.listing(request.auth.team)


@get("/calls/{int:pk}", shapes.CallWhole, "Calls")
def get_call(request: ApiRequest, pk: int) -> Any:
    return row(request, Call, pk)


@api.delete("/calls/{int:pk}", response={204: None, **TROUBLES}, tags=["Calls"])
def delete_call(request: ApiRequest, pk: int) -> Any:
    """With its recording and its raw deliveries, for good. It takes an admin's token."""
    call = row(request, Call, pk)
    if request.auth.role < Role.ADMIN:
        raise HttpError(403, "Only an admin's token can delete a call.")
    deleting.delete_call(call)
    return Status(204, None)


@get("/deliveries/{int:pk}", shapes.DeliveryItem, "Calls")
def get_delivery(request: ApiRequest, pk: int) -> Any:
    """What became of a webhook's message, by the number that it was answered with."""
    return row(request, Delivery, pk)


@get("/trends", shapes.TrendsOut, "Trends")
def get_trends(
    request: ApiRequest,
    kind: Literal["production", "test"],
    agent: Id | None = None,
    since: Day | None = None,
    until: Day | None = None,
    verdicts: Literal["graded", "reviewed"] = "graded",
    by: Words = "",
) -> Any:
    """By the team's days; the last 30 unless told otherwise. It is not `complete` while calls are being counted."""
    team, until = request.auth.team, until or timezone.localdate()
    period = Period(
        kind, since or until - timedelta(days=USUAL_DAYS - 1), until, agent and row(request, Agent, agent).pk, verdicts
    )
    if not 0 <= (period.until - period.since).days < LONGEST_DAYS:
        raise BadInput(f"The period must run forwards, and for at most {LONGEST_DAYS} days.")
    complete, trends = tallying.catch_up(team, tallying.WHILE_WAITED_FOR), Trends.of(team, period)
    keys = breakdown.keys_in(trends)
    return {
        **period._asdict(),
        "time_zone": team.zone.key,
        "complete": complete,
        "total": trends.total,
        "movement": trends.movement,
        "cost_movement": trends.cost_movement,
        "days": [{"day": day, **dict(figures)} for day, figures in trends.days.items() if figures],
        "reasons": [{"title": title, "calls": calls} for title, calls in trends.reasons],
        "keys": [*keys.categories, *keys.others],
        "grouping": breakdown.grouping(team, trends, by) if by else None,
        "tools": breakdown.tools(team, period),
    }


@get("/agents/{int:pk}/insights", shapes.InsightsOut, "Trends")
def get_insights(
    request: ApiRequest,
    pk: int,
    kind: Literal["production", "test"] = "production",
    days: Annotated[int, Field(description="7, 30 or 90, or 0 for all calls")] = 0,
) -> Any:
    """The latest that a worker has found. It is not `complete` while newer calls are still to be searched."""
    if days not in stored.PERIODS:
        raise BadInput("It can be 7, 30 or 90, or 0 for all calls.", "days")
    view = stored.View(row(request, Agent, pk), kind, days)
    tallying.catch_up(request.auth.team, tallying.WHILE_WAITED_FOR)
    insight = refreshing.latest(view.agent)
    found = stored.findings_of(insight, view) or Findings()
    topics = topics_json(view.agent, view.since, with_calls=False) if kind == Call.Kind.PRODUCTION else []
    return {**dict(found), "topics": topics, "complete": refreshing.is_current(insight), "made_at": insight.made_at}


class _Anything(PathConverter):
    regex = r"[\s\S]+"  # Django's own stops at a line break


register_converter(_Anything, "anything")


@api.api_operation(["GET", "POST", "PUT", "PATCH", "DELETE"], "/{anything:rest}", auth=None, include_in_schema=False)
def no_such_route(request: HttpRequest, rest: str) -> HttpResponse:
    """Last, so that a mistyped address is not passed on to the portal and answered with its sign-in page."""
    return api.create_response(request, {"detail": "There is no such route. See /api/v1/openapi.json."}, status=404)
