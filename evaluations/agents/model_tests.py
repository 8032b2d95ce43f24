"""Testing a model from the Models pages."""

import asyncio
import json

from evaluations.agents.prices import price_list
from evaluations.agents.team_models import TeamModels
from evaluations.core.pricing import Prices
from evaluations.language_models.choice import ModelChoice
from evaluations.language_models.client import ModelClient
from evaluations.language_models.trying import try_model
from evaluations.models import PageTask
from scenarios_app import vault
from scenarios_app.spec.base import BadInput


def test_for_page(task: PageTask) -> str:
    """The model that plays a role, or the one that was typed into the form."""
    if role := task.request.get("role"):
        choice = TeamModels(task.team).choice(role)
    else:
        choice = ModelChoice(**json.loads(task.attachment))
        vault.handled.add(choice.key)
    tried = asyncio.run(try_model(ModelClient(choice, Prices(price_list(task.team)))))
    if not tried.works:
        raise BadInput(tried.message)
    return tried.message
