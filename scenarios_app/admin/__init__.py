from scenarios_app.admin import audit, members, suites, tokens  # noqa: F401
