from scenarios_app.admin import audit, members, references, suites, tokens  # noqa: F401
