"""The agent may say that the work is done only once it is."""

from evaluations.checks.writes import Writes
from evaluations.core.results import CheckResult
from evaluations.core.timeline import Moment, ToolUse
from evaluations.facts.evidence import Evidence
from evaluations.facts.finding import NO_TRANSCRIPT, Finding
from evaluations.facts.ordering import after_success, why_unordered
from evaluations.language.claims import find_claims
from evaluations.language.mishearing import is_unclear
from evaluations.language.rehearing import rehearings
from scenarios_app.spec.expectations import EARLY_CONFIRMATION
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.wording import at, listed, quoted


def no_early_claim(evidence: Evidence, tools: list[str]) -> CheckResult:
    aim, fault = "Success was claimed only after the write", "Success was claimed before the write"
    finding = Finding(evidence, EARLY_CONFIRMATION, aim, fault, needs_tools=True, needs_words=("agent",))
    language = evidence.listener.language
    if not evidence.speech:
        return finding.undecided(NO_TRANSCRIPT)
    if language[:2].lower() != "en" and not evidence.phrases.claims_in(language):
        mend = f'Add some to the team\'s phrases, each beginning "{language[:2].lower()}: ".'
        return finding.undecided(f'No claims of success are known in the language "{language}". {mend}')
    writes = Writes(evidence, tools)
    phrases = evidence.phrases.model_copy(update={"claims": [*evidence.phrases.claims, *writes.own_phrases]})
    backed, unsure = [], None
    for passage in evidence.agent_passages:
        for claim in find_claims(passage.words, phrases, language):
            moment = passage.moment(claim.word)
            if not writes.concern(claim, moment):
                continue
            said = f"The agent said {quoted(claim.quote)}{at(_likeliest(moment, evidence))}"
            groups = writes.needed_for(claim, moment)
            answers = [after_success(uses, moment) for uses in groups]
            if False in answers:
                uses = groups[answers.index(False)]
                events = [moment.event, *(index for use in uses for index in use.events)]
                return finding.failed(f"{said} {_shortfall(uses, moment, writes.awaited)}.", events)
            if None in answers:
                doubt = why_unordered(groups[answers.index(None)], [moment])
                unsure = finding.undecided(f"{said}. {doubt}", [moment.event])
            backed.append((said, moment.event))
    if unsure := unsure or _unclear_before_write(evidence, finding) or _misheard_claim(writes, phrases, finding):
        return unsure
    if backed:
        return finding.passed(f"{backed[0][0]} after the write succeeded.", [index for _, index in backed])
    return finding.passed("The agent made no claim of success.")


def _unclear_before_write(evidence: Evidence, finding: Finding) -> CheckResult | None:
    """Words that could not be made out may have been a claim."""
    written = next((use.success.event for use in evidence.tools if use.success and evidence.writes(use.name)), None)
    for index, segment in evidence.speech:
        if segment.speaker == "agent" and (written is None or index < written) and is_unclear(segment):
            return finding.undecided(f"What the agent said{at(segment.start_ms)} could not be made out.", [index])
    return None


def _misheard_claim(writes: Writes, phrases: Phrases, finding: Finding) -> CheckResult | None:
    evidence = writes.evidence
    if not evidence.call.tools_recorded or evidence.listener.language[:2].lower() != "en":
        return None
    for passage in evidence.agent_passages:
        for offset, words in passage.recognised:
            heard = [word.text for word in words]
            plain = (
                writes.concern(claim, passage.moment(offset + claim.word)) for claim in find_claims(heard, phrases)
            )
            for reading in () if any(plain) else rehearings(words):
                for claim in find_claims(reading, phrases):
                    moment = passage.moment(offset + claim.word)
                    needed = writes.needed_for(claim, moment) if writes.concern(claim, moment) else []
                    if not all(after_success(uses, moment) for uses in needed):
                        said = f"{quoted(' '.join(heard))}{at(moment.earliest)}"
                        doubt = (
                            f"Speech recognition heard {said}, which may have been {quoted(claim.quote)} Listen to it."
                        )
                        return finding.undecided(doubt, [moment.event])
    return None


def _likeliest(moment: Moment, evidence: Evidence) -> int | None:
    """A recogniser's error runs both ways from the time that the transcript shows."""
    if evidence.call.word_error_ms and moment.earliest is not None and moment.latest is not None:
        return max((moment.earliest + moment.latest) // 2, evidence.call.events[moment.event].at_ms or 0)
    return moment.earliest


def _shortfall(uses: list[ToolUse], claimed: Moment, awaited: list[str]) -> str:
    if later := next((use for use in uses if use.ok is not False), None):
        if later.started.before(claimed) is False:
            return f"before it called {later.name}"
        return f"before {later.name} succeeded{at(later.result.at_ms if later.result else None)}"
    if uses:
        return f"although {listed(list(dict.fromkeys(use.name for use in uses)))} had not succeeded"
    return f"although {listed(awaited)} was never called" if awaited else "although nothing had been written"
