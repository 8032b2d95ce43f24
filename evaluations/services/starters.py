"""Adding a starter to a team."""

from django.db import transaction

from evaluations.services.backends import backend_named
from scenarios_app import publishing
from scenarios_app.models import Scenario, Suite, Team
from scenarios_app.starters.catalogue import STARTERS


@transaction.atomic
def install_starter(team: Team, name: str) -> Suite:
    """Whatever the team already has under the same names is left as it is."""
    starter = STARTERS[name]
    backend_named(team, name)
    suite, _ = Suite.objects.get_or_create(
        team=team,
        name=f"{name.replace('_', ' ').capitalize()} starter",
        defaults={"description": starter.backend.description},
    )
    for spec in starter.scenarios:
        scenario = publishing.named(Scenario, team, spec.id)
        suite.scenarios.add(scenario if scenario.pk else publishing.publish(scenario, spec, note="From the starter"))
    return suite
