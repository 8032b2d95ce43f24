"""A stored run's criteria and must-pass metrics: frozen when it is planned, and judged again if the judge failed."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from decimal import Decimal

from django.db.models import QuerySet
from django.utils import timezone

from evaluations.connectors.variables import filled
from evaluations.core.call import CallRecord, Speech
from evaluations.core.cost import total
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.trial_card import TrialCard, require_judge, trial_card
from evaluations.models import Call, GradingTask, Run, RunItem, ScorecardVersion
from evaluations.runs import run_cap
from evaluations.scoring import scorecards
from evaluations.scoring.judging import TeamJudge
from scenarios_app.models import ReferenceDocument, Team
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.documents import documents_named_in
from scenarios_app.spec.wording import dollars

UNPRICED = "The judge's model has no price, so the spending cap could not be kept. Add it under Prices."
ANY_CALL = CallRecord(events=[Speech(type="speech", speaker="agent", text="Hello.")])


def give_cards(
    team: Team, items: Sequence[RunItem], scorecard: Scorecard | None, given: Mapping[str, str], agents_prompt: str
) -> list[TrialCard]:
    """The documents that are `given` take the place of the team's own of the same names."""
    scenarios = [item.scenario_version.spec.variants[item.variation] for item in items]
    documents = {**_team_documents(team, documents_named_in(*scenarios)), **given}
    versions: dict[str, ScorecardVersion] = {}
    cards = []
    for item, scenario in zip(items, scenarios, strict=True):
        prompt = filled(agents_prompt, scenario.input.context)
        if not (card := trial_card(scenario, scorecard, documents, prompt)):
            continue
        if (key := card.model_dump_json()) not in versions:
            versions[key] = scorecards.store(team, card)
            cards.append(card)
        item.card, item.standard = versions[key], card.standard
    return cards


def _team_documents(team: Team, names: list[str]) -> dict[str, str]:
    rows = ReferenceDocument.objects.filter(team=team, archived=False, name__in=names).select_related("current")
    return {row.name: row.current.spec.text for row in rows}


def judge_for(team: Team, cards: Sequence[TrialCard], cap_usd: Decimal | None) -> str:
    """The model that will decide the run's verdicts, if one is needed. It refuses a run that could not be judged."""
    if not (needing := [card for card in cards if card.needs_judge]):
        return ""
    with closing(TeamJudge(team)) as judge:
        for card in needing:
            require_judge(judge.judge.why_unusable(card))
        has_a_cap = cap_usd is not None or team.judge_daily_cap_usd is not None
        if has_a_cap and any(judge.judge.likely_usd(ANY_CALL, card) is None for card in needing):
            raise BadInput(UNPRICED)
        return judge.model


def unjudged_in(run: Run) -> QuerySet[Call]:
    return run.calls.filter(superseded=False, awaits_judge=True)


def ask_again(run: Run) -> None:
    """With the run locked. Calls that are with the judge already are left to it."""
    tasks = GradingTask.objects.filter(call__run=run, regrade=None)
    tasks.filter(token=None).delete()
    calls = unjudged_in(run).exclude(pk__in=tasks.values("call"))
    _check_it_can_be_judged(run, calls)
    now = timezone.now()
    GradingTask.objects.bulk_create(
        GradingTask(team_id=run.team_id, call_id=call, scorecard_id=card, due_at=now)
        for call, card in calls.values_list("pk", "item__card")
    )


def _check_it_can_be_judged(run: Run, calls: QuerySet[Call]) -> None:
    cards = ScorecardVersion.objects.in_bulk(set(calls.values_list("item__card", flat=True)))
    with closing(TeamJudge(run.team)) as judge:
        for card in cards.values():
            require_judge(judge.judge.why_unusable(card.spec))
        if run.cap_usd is None:
            return
        rows = calls.values_list("evidence__document", "item__card").iterator()
        amounts = [judge.judge.likely_usd(CallRecord.model_validate_json(call), cards[pk].spec) for call, pk in rows]
    if None in amounts:
        raise BadInput(UNPRICED)
    if run_cap.counted_usd(run) + (estimate := total(amounts) or 0) > run.cap_usd:
        spent = run_cap.spend_in_words(run)
        raise BadInput(f"Nothing was judged. It would cost about {dollars(estimate)}, and {spent}. Raise the cap.")
