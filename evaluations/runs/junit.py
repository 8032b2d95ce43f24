"""A stored run as a JUnit file."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from evaluations.core.comparison import compare
from evaluations.core.gate import INCONCLUSIVE, PASSED, Gate, gate
from evaluations.core.junit import junit_xml
from evaluations.core.results import Grade
from evaluations.models import Run
from evaluations.runs.figures import grades_as_json, summary_of
from evaluations.runs.sides import facts_of, side_of


def junit_download(run: Run, minimum_rate: float | None = None, baseline: Run | None = None) -> HttpResponse:
    """A run that is still going never lets a build through, however well it has begun."""
    if minimum_rate is None and not baseline:
        minimum_rate = run.stop_minimum
    if run.active:
        verdict = Gate(INCONCLUSIVE, "The run has not finished.")
    else:
        comparison = compare(side_of([baseline]), side_of([run])) if baseline else None
        verdict = gate(summary_of(run), minimum_rate, comparison)
        if verdict.status == PASSED and run.saved and not _was_settled_for(run, minimum_rate, baseline):
            verdict = Gate(INCONCLUSIVE, "The run stopped early for another gate, so it does not settle this one.")
    xml = junit_xml(map(Grade.model_validate_json, grades_as_json(run)), verdict, facts_of(run))
    disposition = content_disposition_header(as_attachment=True, filename=f"run-{run.pk}.junit.xml")
    return HttpResponse(xml, "application/xml", headers={"Content-Disposition": disposition})


def _was_settled_for(run: Run, minimum_rate: float | None, baseline: Run | None) -> bool:
    if baseline or minimum_rate is None or run.stop_minimum is None:
        return False
    return run.settled == Run.Settled.ABOVE and minimum_rate <= run.stop_minimum
