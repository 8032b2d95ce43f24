from scenarios_app.admin import audit, members, suites, teams, tokens  # noqa: F401
