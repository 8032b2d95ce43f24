from evaluations.admin import agents, backends, calls, deliveries, metrics, prices, regrades, runs, scenarios  # noqa: F401
