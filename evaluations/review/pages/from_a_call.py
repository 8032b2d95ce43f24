"""What can be made of a failed call: a scenario, or a mend to the grader."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from evaluations.core.call import Speech
from evaluations.language.claims.statements import Statements
from evaluations.language.detection import language_of
from evaluations.models import Call
from evaluations.pages.shared import author_of
from evaluations.review import phrase_corrections, scenario_from_call
from scenarios_app.admin.base import page, url_of
from scenarios_app.models import Role
from scenarios_app.spec.base import BadInput
from scenarios_app.teams import TeamRequest

LISTS = {
    "not_claims": "Never a claim of success",
    "claims": "A claim of success",
    "acknowledgements": "A filler that answers nothing",
}


class PhraseForm(forms.Form):
    phrase = forms.CharField(
        max_length=200,
        help_text="The fewest words that make the meaning plain. They apply to all of the team's agents.",
    )
    means = forms.ChoiceField(label="It is", choices=LISTS.items())


def make_scenario(request: TeamRequest, pk: int) -> HttpResponse:
    call = get_object_or_404(Call, team=request.team, pk=pk)
    try:
        scenario, notes = scenario_from_call.scenario_from(author_of(request), call)
    except BadInput as error:
        messages.error(request, f"No scenario could be made. {error}")
        return redirect(url_of(call))
    if notes:
        messages.info(request, " ".join(notes))
    return redirect(url_of(scenario))


def _claim_in(text: str, call: Call) -> str:
    """Its one sentence, since a phrase cannot span two."""
    language = language_of(text) or call.agent.language[:2].lower()
    claims = Statements(text.split(), language, call.team.phrases, {}).claims
    return (max(claims, key=lambda claim: claim.likelihood).quote if claims else text).rstrip(".!")[:200]


def mend(request: TeamRequest, pk: int) -> HttpResponse:
    call, preview = get_object_or_404(Call, team=request.team, pk=pk), None
    said = [
        (str(n), e.text)
        for n, e in enumerate(call.evidence.record.events)
        if type(e) is Speech and e.speaker == "agent"
    ]
    form = PhraseForm(
        request.POST or None, initial={"phrase": _claim_in(dict(said).get(request.GET.get("event", ""), ""), call)}
    )
    is_added = False
    if form.is_valid():
        given = form.cleaned_data
        try:
            added = phrase_corrections.phrase_from(call, given["means"], " ".join(given["phrase"].split()))
            preview = phrase_corrections.preview(call, added)
            was_previewed = request.POST.get("add") == f"{given['means']} {given['phrase']}"
            if is_added := was_previewed and request.role >= Role.ADMIN:
                phrase_corrections.add(request.team, added)
        except BadInput as error:
            form.add_error("phrase", error.problems[0].message)
            preview, is_added = None, False
    changes = preview.changes if preview else []
    return page(
        request,
        "review/correct_phrase",
        "Correct the grader",
        [(str(call), url_of(call))],
        form=form,
        said=said[:100],
        preview=preview,
        is_added=is_added,
        limit=phrase_corrections.LOOKED_AT,
        mends_this=any(each == call for each, _, _ in changes),
        passing=sum(after == "passed" for _, _, after in changes),
        to_regrade="&".join(f"calls={each.pk}" for each, _, _ in changes if not each.run_id),
    )
