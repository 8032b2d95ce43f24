from scenarios_app.admin import members, suites, teams, tokens  # noqa: F401
