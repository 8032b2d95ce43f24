"""`voiceproof run`"""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import click

from evaluations.core.comparison import Side, compare
from evaluations.core.gate import INCONCLUSIVE, Gate, gate
from evaluations.core.junit import junit_xml
from evaluations.core.results import Grade
from evaluations.core.run_report import RunFacts
from evaluations.core.stages import CONDITIONS, STAGES
from evaluations.core.summary import Summary
from evaluations.runs.request import MAX_CONCURRENCY, BaselineScenario, RunRequest, StopEarly
from portal import disk, startup
from portal.cli import ci_files, options, report
from portal.cli.agent_file import read_agent
from portal.cli.documents import read_documents
from portal.cli.scenario_files import Source, read_scenarios
from portal.cli.scorecard_file import read_scorecard
from portal.cli.sides import side_named
from scenarios_app.spec.authored import names_a_file
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.scenario import MAX_REPEATS

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


class Played(NamedTuple):
    """The grades and the side are made only when asked for, since a run can be large."""

    summary: Summary
    run: RunFacts
    grades: Callable[[], Iterable[bytes]]
    side: Callable[[], Side]


@click.command()
@click.argument("scenario_files", nargs=-1, type=options.FILE)
@click.option("--agent", required=True, help="The agent's file, or the name of one that the team has.")
@click.option("--suite", help="A suite of the team's, in place of scenario files or beside them.")
@click.option("--repeats", type=click.IntRange(1, MAX_REPEATS), help="Trials of each scenario; by default its own.")
@click.option(
    "--concurrency",
    type=click.IntRange(1, MAX_CONCURRENCY),
    help="The most trials at once; by default 2 to 4 on a platform or a trunk, and 100 for most other agents.",
)
@click.option(
    "--max-spend",
    "max_spend_usd",
    type=options.Dollars(),
    help="A cap in US dollars. Only a trial that costs more than any before it can pass it.",
)
@click.option(
    "--stage",
    "stages",
    multiple=True,
    type=click.Choice(list(STAGES), False),
    help="For a voice agent; repeat it for several. [default: crawl]",
)
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    type=click.Choice(list(CONDITIONS), False),
    help="The line, likewise. [default: clean]",
)
@options.scorecard
@options.min_pass_rate
@click.option("--baseline", help="Exit with 1 on a regression from this JSON report, or run's number.")
@click.option("--stop-early", is_flag=True, help="End as soon as --min-pass-rate or --baseline is settled.")
@click.option("--junit", type=OUTPUT, help="Write the trials as JUnit XML.")
@click.option("--markdown", type=OUTPUT, help="Write a summary in Markdown.")
@options.portal
@options.team
@options.as_json
def command(
    scenario_files: tuple[Path, ...],
    agent: str,
    scorecard_file: Path | None,
    min_pass_rate: float | None,
    baseline: str | None,
    stop_early: bool,
    junit: Path | None,
    markdown: Path | None,
    portal_url: str | None,
    team_name: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Play scenarios against an agent. The run is stored, and shows in the portal."""
    if not (scenario_files or settings["suite"]):
        raise click.UsageError("Give scenario files, or --suite.")
    if baseline == "":  # as from a variable that is not set
        raise click.UsageError("--baseline is empty. Give a report or a run's number.")
    if stop_early and min_pass_rate is None and not baseline:
        raise click.UsageError("--stop-early needs a gate to settle. Give --min-pass-rate or --baseline.")
    asked, secrets, sources = _request(scenario_files, agent, scorecard_file, settings, needs_key=not portal_url)
    # Before anything is spent, and so that a CI system never finds a file empty or left from another build.
    _report_no_run(junit, markdown, "The run did not finish.")
    try:
        before = side_named(baseline, team_name, portal_url) if baseline else None
        if stop_early:
            asked = _stopping_early(asked, min_pass_rate, before)
        played = _elsewhere(asked, portal_url) if portal_url else _here(asked, secrets, sources, team_name, agent)
    except (BadInput, click.ClickException) as error:
        _report_no_run(junit, markdown, str(error))
        raise
    comparison = compare(before, played.side()) if before else None
    verdict, summary, run = gate(played.summary, min_pass_rate, comparison), played.summary, played.run
    if run.status != "finished":
        click.echo(f"The run was {run.status}. {run.message}".strip(), err=True)
        if portal_url and secrets:
            click.echo("The agent's key is not sent to the portal. An admin enters it there, under Agents.", err=True)
    for warning in run.warnings:
        click.echo(warning, err=True)
    if as_json:
        report.print_json(summary, played.grades(), run=run, **({"comparison": comparison} if comparison else {}))
    else:
        from portal.cli import readable

        readable.print_summary(summary)
        readable.print_gate(verdict.sentence, comparison)
        click.echo(
            f"Each trial is at {run.url}"
            if run.url
            else f"Each trial is in the portal, under run {run.id}. Start it with: voiceproof serve"
        )
    if junit:
        _write(junit, junit_xml(map(Grade.model_validate_json, played.grades()), verdict, run))
    if markdown:
        _write(markdown, ci_files.markdown(summary, run, verdict, comparison).encode())
    sys.exit(verdict.status)


def _report_no_run(junit: Path | None, markdown: Path | None, why: str) -> None:
    if junit:
        _write(junit, junit_xml([], Gate(INCONCLUSIVE, why)))
    if markdown:
        _write(markdown, ci_files.markdown_with_no_run(Gate(INCONCLUSIVE, why)).encode())


def _request(
    files: tuple[Path, ...], agent: str, scorecard_file: Path | None, settings: dict[str, Any], *, needs_key: bool
) -> tuple[RunRequest, dict[str, str], dict[str, Source]]:
    is_file = Path(agent).exists() or names_a_file(agent)
    agent_file = read_agent(Path(agent), needs_key=needs_key) if is_file else None
    scenarios, backends = read_scenarios(files) if files else ([], {})
    if agent_file and agent_file.backend:
        backends[agent_file.backend.name] = agent_file.backend
    texts = read_documents((source.file, scenario) for source, scenario in scenarios)
    documents = {
        "agent": agent_file.spec if agent_file else agent,
        "scenarios": [scenario for _, scenario in scenarios],
        "backends": list(backends.values()),
        "documents": [{"name": name, "text": text} for name, text in texts.items()],
        "scorecard": read_scorecard(scorecard_file) if scorecard_file else None,
    }
    asked = parse(RunRequest, {name: value for name, value in (documents | settings).items() if value})
    return asked, agent_file.secrets if agent_file else {}, {scenario.id: source for source, scenario in scenarios}


def _stopping_early(asked: RunRequest, min_pass_rate: float | None, before: Side | None) -> RunRequest:
    baseline = BaselineScenario.all_of(before) if before else None
    return asked.model_copy(update={"stop_early": StopEarly(min_pass_rate=min_pass_rate, baseline=baseline)})


def _elsewhere(asked: RunRequest, portal_url: str) -> Played:
    """The agent's key is not sent: the portal uses the one that it has."""
    from portal.cli.remote import Portal

    whole = Portal(portal_url).play(asked)
    assert whole.run
    summary, name = Summary(**{name: getattr(whole, name) for name in Summary.model_fields}), f"Run {whole.run.id}"
    return Played(
        summary, whole.run, lambda: (each.model_dump_json().encode() for each in whole.calls), lambda: whole.side(name)
    )


def _here(
    asked: RunRequest, secrets: dict[str, str], sources: dict[str, Source], team_name: str | None, agent: str
) -> Played:
    startup.start()
    from django.db import transaction

    from evaluations.authoring.authoring import Author
    from evaluations.runs import run_requests
    from evaluations.runs.figures import grades_as_json, summary_of
    from evaluations.runs.sides import facts_of, side_of
    from portal.cli.playing import play_here
    from portal.cli.takes import store_takes
    from scenarios_app import vault
    from scenarios_app.models import Role
    from scenarios_app.teams import team_named

    agent_source = "" if isinstance(asked.agent, str) else agent
    try:
        with transaction.atomic():
            author = Author(team_named(team_name), None, Role.ADMIN)
            run = run_requests.plan(
                author,
                asked,
                lambda each: store_takes(each, sources[each.spec.id].file.folder) if each.spec.id in sources else [],
            )
            for name, audience in run.agent_version.spec.secret_audiences().items():
                if name in secrets:
                    vault.store(run.agent_version.owner, audience, secrets[name])
    except BadInput as error:
        if error.source in sources:
            raise sources[error.source].fault(error.problems) from None
        raise BadInput(error.problems, error.source or agent_source) from None
    run = play_here(run)
    return Played(summary_of(run), facts_of(run), lambda: grades_as_json(run), lambda: side_of([run]))


def _write(path: Path, data: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not _replace(path, data):
            path.write_bytes(data)
    except OSError as error:
        raise BadInput(f"The file cannot be written: {error.strerror}.", str(path)) from None


def _replace(path: Path, data: bytes) -> bool:
    """False for what can only be written in place: a link, a device, or a file that is mounted into a container."""
    if path.is_symlink() or (path.exists() and not path.is_file()):
        return False
    try:
        disk.write_whole(path, data)
    except OSError as error:
        if disk.is_full(error):
            raise
        return False
    return True
