from evaluations.core.redaction.redactor import Redactor
from scenarios_app.models import Team


def redactor_of(team: Team) -> Redactor:
    return Redactor(team.patterns, team.masks)
