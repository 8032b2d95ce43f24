"""Teaching the grader a phrase, with a look first at what that would change."""

from typing import NamedTuple

from django.db import transaction

from evaluations.agents.tools import confirmed_tools
from evaluations.calls.history import Search
from evaluations.core.call import CallRecord
from evaluations.core.results import Grade, verdict_of
from evaluations.grading.doubts import Doubted, OpenGrade, settled
from evaluations.grading.grading import open_grade
from evaluations.grading.known_tools import effects_of
from evaluations.grading.scoring import judgement_in, open_score
from evaluations.models import Agent, Call, Grading
from evaluations.scoring.team_readings import TeamReadings
from evaluations.storage.traced_tools import as_graded
from scenarios_app.models import Scenario, Team
from scenarios_app.spec.base import parse
from scenarios_app.spec.phrases import Phrases, in_language, words_of
from scenarios_app.spec.tools import ToolPurpose

LOOKED_AT = 300


class Preview(NamedTuple):
    """`changes` are calls, each with its verdict without the phrase and with it."""

    looked_at: int
    is_whole: bool
    changes: list[tuple[Call, str, str]]


def phrase_from(call: Call, means: str, words: str) -> Phrases:
    language = call.item.scenario_version.spec.language if call.item else call.agent.language
    is_foreign_claim = means == "claims" and language[:2].lower() != "en"
    return parse(Phrases, {means: [in_language(words, language) if is_foreign_claim else words]})


def preview(call: Call, added: Phrases) -> Preview:
    """The judge is not asked again: its stored verdicts and readings are used."""
    words = " ".join(words_of(phrase) for _, phrases in added for phrase in phrases).replace('"', " ")
    found = [
        list(Search(kind=kind, q=f'"{words}"').calls(call.team).values_list("pk", flat=True)[:LOOKED_AT])
        for kind in Call.Kind
    ]
    gradings = Grading.objects.filter(call__in=[call.pk, *found[0], *found[1]], current=True).order_by("-call_id")
    gradings = gradings.select_related("call__evidence", "call__trial").prefetch_related(
        "scorecard", "call__item__scenario_version"
    )
    now = call.team.phrases
    then = now + added.model_copy(update={"claims": [in_language(claim, "en") for claim in added.claims]})
    tools = {
        agent.pk: confirmed_tools(agent) for agent in Agent.objects.filter(pk__in={g.call.agent_id for g in gradings})
    }
    records = as_graded({each.call_id: each.call.evidence.record for each in gradings})
    readings = TeamReadings(call.team)
    before, after = (
        settled(
            [_opened(each, records[each.call_id], phrases, tools[each.call.agent_id]) for each in gradings], readings
        )
        for phrases in (now, then)
    )
    verdicts = [
        (each.call, _with_conversation(old, each), _with_conversation(new, each))
        for each, old, new in zip(gradings, before, after, strict=True)
    ]
    return Preview(len(verdicts), max(map(len, found)) < LOOKED_AT, [each for each in verdicts if each[1] != each[2]])


def _with_conversation(by_checks: Grade, stored: Grading) -> str:
    return verdict_of([by_checks.verdict, stored.grade.conversation or "passed"])


def _opened(grading: Grading, record: CallRecord, phrases: Phrases, tools: dict[str, ToolPurpose]) -> OpenGrade:
    if item := grading.call.item:
        return open_grade(record, item.scenario_version.spec.variants[item.variation], phrases, effects_of(tools))
    if not (grading.scorecard and grading.grade.scorecard):
        return OpenGrade(record, lambda _: Doubted(grading.grade, []))
    used = grading.scorecard.spec
    card = used.model_copy(update={"phrases": used.phrases + phrases, "tools": used.tools | tools})
    return open_score(record, card, judgement_in(grading.grade, card))


@transaction.atomic
def add(team: Team, added: Phrases) -> None:
    team = Team.objects.select_for_update(no_key=True).get(pk=team.pk)
    for name, phrases in team.typed_phrases + added:
        setattr(team, name, "\n".join(dict.fromkeys(phrases)))
    _ = team.phrases  # refuses a list that has grown past its limit
    team.save()
    Scenario.objects.filter(team=team).update(self_test="")
