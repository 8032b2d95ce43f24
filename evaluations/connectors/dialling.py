"""The rule that a telephone number is dialled only from a list, which no agent or scenario can add to."""

import os
from collections.abc import Collection

from evaluations.connectors.settings import ConnectorSettings
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.telephone_numbers import numbers_in

VARIABLE = "VOICEPROOF_NUMBERS_TO_DIAL"


def require_listed_number(settings: ConnectorSettings, teams_numbers: Collection[str]) -> None:
    number = settings.telephone_number
    if number is None or number in teams_numbers or number in _operators_numbers():
        return
    raise BadInput(
        f"{number} is not among the numbers that tests may dial, so no call was made. An admin can add it "
        f"in the team's settings. With no portal, list it in {VARIABLE}, and have the agent's caller_id listed under "
        '"Numbers that tests call from" in any portal that gets its production calls.'
    )


def _operators_numbers() -> frozenset[str]:
    try:
        return numbers_in(os.environ.get(VARIABLE, ""))
    except BadInput as error:
        raise BadInput(error.problems, VARIABLE) from None
