"""What was made from calls and is stored apart from them, so that deleting their rows does not reach it."""

from django.db.models import QuerySet

from evaluations.models import Call, Opening, RunItem, Take, Topic, Trace
from evaluations.storage import audio_files
from scenarios_app import publishing
from scenarios_app.models import Backend, Scenario


def forget(team_id: int, calls: QuerySet[Call]) -> None:
    """In the transaction that erases the calls, before they go."""
    _delete_drafts(team_id, calls)
    _clear_topic_names(calls)
    ids = calls.exclude(external_id="").values("external_id")
    Trace.objects.filter(team=team_id, call=None, external_id__in=ids).delete()


def _delete_drafts(team_id: int, calls: QuerySet[Call]) -> None:
    """A draft is a copy of its call. Once someone has read and saved it, it is the team's own work, and stays."""
    publishing.lock(team_id)
    unsaved = Scenario.objects.filter(origin__call__in=calls, is_draft=True).exclude(versions__number__gt=1)
    drafts = dict(unsaved.values_list("pk", "backend_name"))
    played = RunItem.objects.filter(scenario_version__owner__in=drafts).values("scenario_version__owner")
    scenarios = Scenario.objects.filter(pk__in=drafts).exclude(pk__in=played)
    audio_files.discard(Take.objects.filter(scenario__in=scenarios).values_list("team", "file"))
    scenarios.delete()
    _delete_unused_backends(team_id, list(drafts.values()))


def _delete_unused_backends(team_id: int, names: list[str]) -> None:
    unedited = Backend.objects.filter(team=team_id, name__in=names).exclude(versions__number__gt=1)
    named = Scenario.objects.filter(team=team_id).values("backend_name")
    played = RunItem.objects.filter(backend_version__owner__in=unedited).values("backend_version__owner")
    unedited.exclude(name__in=named).exclude(pk__in=played).delete()


def _clear_topic_names(calls: QuerySet[Call]) -> None:
    """A name may rest on these calls' words. A worker finds it again from the calls that are left."""
    anchors = Opening.objects.filter(pk__in=calls.values("pk"), state=Opening.State.ANCHOR)
    Topic.objects.filter(pk__in=anchors.values("topic")).update(shared_words="", judges_name="", judge_asked_at=None)
