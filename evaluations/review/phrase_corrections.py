"""Teaching the grader a phrase, with a look first at what that would change."""

from typing import NamedTuple

from django.db import transaction

from evaluations.calls.history import Search
from evaluations.grading.grading import grade
from evaluations.grading.scoring import Judgement, scored
from evaluations.models import Call, Grading
from scenarios_app.models import Scenario, Team
from scenarios_app.spec.base import parse
from scenarios_app.spec.phrases import Phrases, in_language, words_of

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
    """The judge is not asked again: its stored verdicts are used."""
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
    verdicts = [(each.call, _verdict(each, now), _verdict(each, then)) for each in gradings]
    return Preview(len(verdicts), max(map(len, found)) < LOOKED_AT, [each for each in verdicts if each[1] != each[2]])


def _verdict(grading: Grading, phrases: Phrases) -> str:
    record = grading.call.evidence.record
    if item := grading.call.item:
        return grade(record, item.scenario_version.spec.variants[item.variation], phrases).verdict
    if not (grading.scorecard and (groups := grading.grade.scorecard)):
        return grading.grade.verdict
    card = grading.scorecard.spec.model_copy(update={"phrases": grading.scorecard.spec.phrases + phrases})
    return scored(record, card, Judgement({slot: groups[slot[0]].metrics[slot[1]] for slot in card.rubrics})).verdict


@transaction.atomic
def add(team: Team, added: Phrases) -> None:
    team = Team.objects.select_for_update(no_key=True).get(pk=team.pk)
    for name, phrases in team.typed_phrases + added:
        setattr(team, name, "\n".join(dict.fromkeys(phrases)))
    _ = team.phrases  # refuses a list that has grown past its limit
    team.save()
    Scenario.objects.filter(team=team).update(self_test="")
