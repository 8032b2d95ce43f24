"""Finding a team's backend by name."""

from scenarios_app import publishing
from scenarios_app.models import Backend, BackendVersion, Team
from scenarios_app.spec.base import BadInput, suggestion
from scenarios_app.starters.catalogue import STARTERS

FROM_A_FILE = "For one in a file, give that file beside the scenario files."


def backend_named(team: Team, name: str) -> BackendVersion:
    """A starter is added to the team when it is first asked for."""
    backend = publishing.named(Backend, team, name)
    if not backend.pk:
        if name not in STARTERS:
            known = {*STARTERS, *Backend.objects.filter(team=team).values_list("name", flat=True)}
            raise BadInput(f'There is no backend "{name}". {suggestion(name, known)} {FROM_A_FILE}')
        backend = publishing.publish(backend, STARTERS[name].backend, note="From the starter")
    assert backend.current
    return backend.current
