"""Stored rows catch up with 0004, and are made to fit the rule that 0006 adds."""

from itertools import count
from typing import Any

from django.db import migrations
from django.db.models.functions import Lower


def number_teams_of_one_name(apps: Any, _: Any) -> None:
    """The one that `--team` found before keeps its name."""
    teams = apps.get_model("scenarios_app", "Team").objects
    taken = {name.casefold() for name in teams.values_list("name", flat=True)}
    seen = set()
    for team in teams.annotate(lowered=Lower("name")).order_by("name"):
        if team.lowered in seen:
            numbered = (f"{team.name[:90]} ({number})" for number in count(2))
            name = next(name for name in numbered if name.casefold() not in taken)
            taken.add(name.casefold())
            teams.filter(pk=team.pk).update(name=name)
            apps.get_model("scenarios_app", "AuditEntry").objects.create(
                team=team,
                kind="change",
                who="The upgrade",
                action="Team: change",
                detail=f"“{team.name}” is now “{name}”, since another team had its name in another letter case",
            )
        seen.add(team.lowered)


def show_sign_ins_to_their_teams(apps: Any, _: Any) -> None:
    """The trail itself says when each member was added and removed."""
    entry = apps.get_model("scenarios_app", "AuditEntry")
    members = set(apps.get_model("scenarios_app", "Membership").objects.values_list("user__username", "team"))
    teams_of: dict[str, set[int]] = {}
    for name, team in members:
        teams_of.setdefault(name, set()).add(team)
    shown = []
    sign_ins = entry.objects.filter(kind="sign_in", team=None)
    moves = entry.objects.filter(action__in=["Member: add", "Member: delete"])
    for each in (sign_ins | moves).order_by("-pk").iterator():  # backwards, from today's members
        if each.kind == "sign_in":
            shown += [entry.shown_to.through(auditentry_id=each.pk, team_id=pk) for pk in teams_of.get(each.who, ())]
            continue
        teams = teams_of.setdefault(each.detail.partition("“")[2].partition("”")[0], set())
        if each.action == "Member: add":
            teams.discard(each.team_id)
        else:
            teams.add(each.team_id)
    entry.shown_to.through.objects.bulk_create(shown, batch_size=1000)


def retest_blanks(apps: Any, _: Any) -> None:
    """A scenario with an unfilled blank must not stay marked as sound. The tick tests again those that are unmarked."""
    apps.get_model("scenarios_app", "Scenario").objects.filter(current__document__contains="{{").update(self_test="")


class Migration(migrations.Migration):
    dependencies = [("scenarios_app", "0004_masking_and_access")]

    operations = [
        migrations.RunPython(number_teams_of_one_name, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(show_sign_ins_to_their_teams, migrations.RunPython.noop, elidable=True),
        migrations.RunPython(retest_blanks, migrations.RunPython.noop, elidable=True),
    ]
