from evaluations.core.cost import Rates
from evaluations.models import Price
from scenarios_app.models import Team


def price_list(team: Team) -> dict[str, Rates]:
    return {price.model: price.rates for price in Price.objects.filter(team=team)}
