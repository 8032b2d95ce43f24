from evaluations.grading.scorecard import Scorecard
from scenarios_app.spec.authored import Given, read_authored
from scenarios_app.spec.base import parse


def read_scorecard(given: Given) -> Scorecard:
    card = read_authored(given, "scorecard")
    with card.naming_lines():
        return parse(Scorecard, card.value, card.source)
