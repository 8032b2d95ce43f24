"""A stored run as a JUnit file."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from evaluations.core.comparison import compare
from evaluations.core.gate import INCONCLUSIVE, Gate, gate
from evaluations.core.junit import junit_xml
from evaluations.core.results import Grade
from evaluations.models import Run
from evaluations.runs.figures import grades_as_json, summary_of
from evaluations.runs.sides import facts_of, side_of


def junit_download(run: Run, minimum_rate: float | None = None, baseline: Run | None = None) -> HttpResponse:
    """A run that is still going never lets a build through, however well it has begun."""
    if run.active:
        verdict = Gate(INCONCLUSIVE, "The run has not finished.")
    else:
        comparison = compare(side_of([baseline]), side_of([run])) if baseline else None
        verdict = gate(summary_of(run), minimum_rate, comparison)
    xml = junit_xml(map(Grade.model_validate_json, grades_as_json(run)), verdict, facts_of(run))
    disposition = content_disposition_header(as_attachment=True, filename=f"run-{run.pk}.junit.xml")
    return HttpResponse(xml, "application/xml", headers={"Content-Disposition": disposition})
