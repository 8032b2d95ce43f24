"""Django looks for this module. Importing a feature's pages registers them."""

# ruff: noqa: F401
from evaluations.agents.pages import agents, language_models, prices
from evaluations.alerts.pages import alerts, schedules
from evaluations.authoring.pages import backends, scenarios
from evaluations.calls.pages import calls, deliveries
from evaluations.insights.pages import insights, topics
from evaluations.platforms.pages import accounts, connections
from evaluations.review.pages import queue
from evaluations.runs.pages import runs
from evaluations.scoring.pages import metrics, regrades
from evaluations.upkeep.pages import operations, teams
