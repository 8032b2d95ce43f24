from evaluations.admin import (  # noqa: F401
    agents,
    alerts,
    backends,
    calls,
    deliveries,
    metrics,
    prices,
    regrades,
    reviews,
    runs,
    scenarios,
    schedules,
)
