"""What a command is to compare with: a report's file, or the number of a run."""

from pathlib import Path

from evaluations.core.comparison import Side
from evaluations.core.run_report import RunReport
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.files import MEGABYTE, json_document, read_bytes

REPORT_LIMIT = 1024 * MEGABYTE


def _read_report(path: Path) -> RunReport:
    document = json_document(read_bytes(path, REPORT_LIMIT), str(path))
    if not (isinstance(document, dict) and "pass_rate" in document and "scenarios" in document):
        raise BadInput("This is not a report. Make one with voiceproof run --json, or grade --json.", str(path))
    return parse(RunReport, document, str(path))


def side_named(name: str, team_name: str | None, portal_url: str | None) -> Side:
    if Path(name).exists() or not (name.isascii() and name.isdecimal() and len(name) < 18):
        return _read_report(Path(name)).side(Path(name).name)
    if portal_url:
        from portal.cli.remote import Portal

        return Portal(portal_url).report(int(name)).side(f"Run {name}")
    from portal import startup

    startup.start()
    from evaluations.models import Run
    from evaluations.runs.sides import side_of
    from scenarios_app.teams import team_named

    if not (run := Run.objects.filter(team=team_named(team_name), pk=int(name)).first()):
        raise BadInput("There is no file of this name, and the team has no run with this number.", name)
    return side_of([run])
