from scenarios_app.admin import members, suites, teams  # noqa: F401
