from evaluations.core.masking.redactor import Redactor
from scenarios_app.models import Team


def redactor_of(team: Team) -> Redactor:
    return Redactor(
        team.patterns,
        team.masks,
        emails=team.masks_emails,
        phones=team.masks_phones,
        birth_dates=team.masks_birth_dates,
    )
