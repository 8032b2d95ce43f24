from evaluations.admin import agents, backends, calls, prices, runs, scenarios  # noqa: F401
