"""Naming topics from what several callers said, and never from what only one did."""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal

from django.db.models import Q
from django.utils import timezone

from evaluations.insights.topics import phrases
from evaluations.judge.topic_names import NameQuestion
from evaluations.models import Agent, Identifier, Opening, Topic
from evaluations.models.topics import LONGEST_NAME
from evaluations.scoring.judging import TeamJudge
from evaluations.storage.privacy import redactor_of

SAMPLE = 200
SETTLED_AT = 50  # callers, after which a name changes only if its words are no longer said
ASK_AGAIN_AFTER = timedelta(days=1)
MOST_ASKED = 40


def name_topics(agent: Agent) -> None:
    topics = list(Topic.objects.filter(agent=agent).order_by("pk"))
    callers = {topic.pk: _openings_by_caller(topic) for topic in topics}
    shares = {pk: phrases.shared_phrases(its) for pk, its in callers.items()}
    best = {}
    for topic in topics:
        best[topic.pk] = phrases.best_phrases(shares[topic.pk], [shares[pk] for pk in shares if pk != topic.pk])
        _name_from_words(topic, len(callers[topic.pk]), shares[topic.pk], best[topic.pk])
    _ask_the_judge(agent, {pk: list(its) for pk, its in best.items() if its})


def _openings_by_caller(topic: Topic) -> list[list[str]]:
    """Someone who rang ten times counts once, where their calls say who they are."""
    anchors = Opening.objects.filter(topic=topic, agent=topic.agent_id, state=Opening.State.ANCHOR)
    texts = dict(anchors.values_list("pk", "text")[:SAMPLE])
    digests = Identifier.objects.filter(call__in=texts, the_callers=True).order_by("digest")
    caller_of = dict(digests.values_list("call", "digest"))
    by_caller = defaultdict(list)
    for call, text in texts.items():
        by_caller[caller_of.get(call, call)].append(text)
    return list(by_caller.values())


def _name_from_words(topic: Topic, callers: int, shares: phrases.Shares, best: dict[str, float]) -> None:
    has_grown = topic.named_from < SETTLED_AT and callers >= 2 * topic.named_from
    if phrases.still_holds(topic.shared_words, shares) and not has_grown:
        return
    stored = Topic.objects.filter(pk=topic.pk)
    name = phrases.name_from(best)[:LONGEST_NAME]
    stored.update(named_from=callers)
    if name != topic.shared_words:
        stored.update(shared_words=name, judges_name="", judge_asked_at=None)


def _ask_the_judge(agent: Agent, shared: dict[int, list[str]]) -> None:
    """In one request, which holds only the shared phrases."""
    unnamed = Topic.objects.filter(pk__in=shared, merged_into=None, given_name="", judges_name="")
    is_due = Q(judge_asked_at=None) | Q(judge_asked_at__lt=timezone.now() - ASK_AGAIN_AFTER)
    ids = list(unnamed.filter(is_due).order_by("pk").values_list("pk", flat=True)[:MOST_ASKED])
    judge = TeamJudge(agent.team)
    if not ids or not judge.is_set_up:
        return
    masked = redactor_of(agent.team).text
    lists = [[phrase for phrase in shared[pk] if masked(phrase) == phrase] for pk in ids]
    try:
        names = _within_the_cap(judge, NameQuestion(judge.model, lists))
    finally:
        judge.close()
    if names is None:
        return
    Topic.objects.filter(pk__in=ids).update(judge_asked_at=timezone.now())
    for pk, name in zip(ids, names, strict=False):
        if len(name) <= LONGEST_NAME and masked(name) == name:
            Topic.objects.filter(pk=pk).update(judges_name=name)


def _within_the_cap(judge: TeamJudge, question: NameQuestion) -> list[str] | None:
    """None if the judge was not asked."""
    estimate = judge.judge.likely_naming_usd(question)
    if estimate is None and judge.team.judge_daily_cap_usd is not None:
        return None
    with judge.reserved([estimate or Decimal(0)]) as share:
        if not share.reservation:
            return None
        names, usd = judge.judge.name_topics(question)
        judge.settle(share.reservation, [usd])
    return names
