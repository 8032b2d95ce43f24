"""The self-test: the ideal agent, and then the same agent with one mistake at a time."""

from collections.abc import Iterator
from typing import Literal

from evaluations.checks.base import Check
from evaluations.checks.keys_pressed import KeysPressed
from evaluations.checks.moves import Mistake, Move, Says, Use
from evaluations.core.results import Result
from evaluations.grading.selftest import examples
from evaluations.grading.selftest.acting import Theatre, attempt
from evaluations.grading.selftest.blame import BrokenCheck, blamed_on
from evaluations.grading.selftest.ideal import IdealAgent
from evaluations.grading.selftest.own_tools import with_own_tools
from evaluations.grading.selftest.scripted import answer_in, with_answer
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.expectations import Expectations
from scenarios_app.spec.fit import NO_BACKEND, backend_misfits, unfilled_blanks
from scenarios_app.spec.phrases import Phrases
from scenarios_app.spec.sandbox import Stage
from scenarios_app.spec.scenario import Scenario
from scenarios_app.spec.values import matcher_of, matches, show
from scenarios_app.spec.wording import listed, quoted

Agent = Literal["ideal", "silent", "wrong_argument", "double_write", "early_confirmation", "check"]


class Probe(Result):
    """`passed` means that the scenario treats this agent rightly, and `skipped` that the mistake cannot be made."""

    agent: Agent
    outcome: Literal["passed", "failed", "skipped"]
    sentence: str
    mend: str = ""


class SelfTest(Result):
    scenario: str
    status: Literal["sound", "gaps", "impossible"]
    probes: list[Probe]


def self_test(scenario: Scenario, backend: Backend | None, phrases: Phrases | None = None) -> SelfTest:
    """Of several variations, the first that is not sound is reported."""
    backend = backend or NO_BACKEND
    if problems := unfilled_blanks(scenario):
        probe = Probe(agent="ideal", outcome="failed", sentence=f"It cannot be played: {problems[0].message}")
        return SelfTest(scenario=scenario.id, status="impossible", probes=[probe])
    if problems := backend_misfits(scenario, backend):
        reason = problems[0].message if problems[0].path[0] == "variations" else str(problems[0])
        return SelfTest(scenario=scenario.id, status="impossible", probes=[_impossible(reason)])
    for variant in scenario.variants:
        try:
            probes = list(_probes(variant, with_own_tools(backend, variant), phrases))
        except BrokenCheck as error:
            mend = "The fault is in the check's code. Tell whoever looks after its plug-in."
            probes = [Probe(agent="check", outcome="failed", sentence=f"The self-test stopped. {error}", mend=mend)]
        if failed := [probe.agent for probe in probes if probe.outcome == "failed"]:
            return SelfTest(scenario=variant.id, status="impossible" if "ideal" in failed else "gaps", probes=probes)
    return SelfTest(scenario=scenario.id, status="sound", probes=probes)


def _probes(scenario: Scenario, backend: Backend, phrases: Phrases | None) -> Iterator[Probe]:
    """Every alternative must be within reach, and any of them could let a mistake through."""
    alternatives = scenario.expectations.any_of
    if not alternatives:
        yield from _Rehearsal(scenario, backend, phrases).probes()
    for number, alternative in enumerate(alternatives, 1):
        for probe in _Rehearsal(scenario, backend, phrases, alternative).probes():
            if probe.outcome != "skipped":
                yield probe.model_copy(update={"sentence": f"Outcome {number}: {probe.sentence}"})
    if scenario.all_criteria:
        yield Probe(agent="check", outcome="skipped", sentence="Criteria are for the judge, so they were not tried.")


def _impossible(reason: str) -> Probe:
    mend = "Make the required calls, the forbidden ones and the data afterwards agree with each other and the backend."
    if "but it failed" in reason:
        mend = (
            "If the tool is meant to fail, tick “May fail” on the required call. If not, look at its guards and rows."
        )
    elif "has an unexpected" in reason:
        mend = "List that row too, or, for a table with starting rows, say only what changes."
    return Probe(agent="ideal", outcome="failed", sentence=f"Even an ideal agent would not pass: {reason}", mend=mend)


def _with_examples(moves: list[Move]) -> list[Move] | None:
    """None if no words can be made up for a pattern."""
    if any(isinstance(move, Says) and not examples.meeting(move.words) for move in moves):
        return None
    return [Use(move.name, examples.filled_in(move.args)) if isinstance(move, Use) else move for move in moves]


def _mistakes_in_turn(check: Check, ideal: list[Move], turn: int) -> Iterator[Mistake]:
    for what, answer in check.mistakes([ideal[place] for place in answer_in(ideal, turn)]):
        yield Mistake(f"{what} in the answer to turn {turn}", with_answer(ideal, turn, answer))


def _probe_of_mistake(check: Check, what: str, outcome: str) -> Probe:
    if outcome == "failed":
        return Probe(agent="check", outcome="passed", sentence=f"A call in which {what} is caught.")
    if outcome == "skipped":
        return Probe(agent="check", outcome="skipped", sentence=f"A call in which {what} could not be tried.")
    mend = f"Look at the settings of “{check.name or check.label}”."
    return Probe(agent="check", outcome="failed", sentence=f"A call in which {what} is not caught.", mend=mend)


class _Rehearsal:
    def __init__(
        self, scenario: Scenario, backend: Backend, phrases: Phrases | None, alternative: Expectations | None = None
    ) -> None:
        self.theatre = Theatre(scenario, Stage(backend, scenario.setup, scenario.input.today), phrases, alternative)
        self.tools = self.theatre.stage.tools
        self.claim = next(iter((scenario.phrases + (phrases or Phrases())).claims_in(scenario.language)), "")
        self.claim = self.claim if scenario.language[:2].lower() != "en" else "You're all set."
        self.ideal = IdealAgent(self.theatre)
        self.moves = self.ideal.plan()
        uses = self.ideal.uses
        # Of a call that had to be retried, only the last try counts.
        self.writes = [n for n, use in enumerate(uses) if self.tools[use.name].writes and self._works(n, use)]

    def probes(self) -> Iterator[Probe]:
        if faults := self.theatre.faults(self.moves):
            yield _impossible(faults[0])
            return
        sentence = "An ideal agent passes."
        if self.theatre.state_is_hidden:
            sentence += " The data lives in your own system, so its checks were not tried."
        yield Probe(agent="ideal", outcome="passed", sentence=sentence)
        yield from (self._silent(), self._wrong_argument(), self._double_write(), self._early_confirmation())
        yield from self._mistakes_of_checks()
        if self._menu_is_unchecked():
            mend = "Add the check “Keys pressed”."
            sentence = "An agent that presses a wrong key would pass."
            yield Probe(agent="check", outcome="failed", sentence=sentence, mend=mend)

    def _menu_is_unchecked(self) -> bool:
        checks_keys = any(isinstance(check, KeysPressed) for check in self.theatre.checks)
        return self.theatre.scenario.input.has_a_menu and not (checks_keys or self._is_judged())

    def _mistakes_of_checks(self) -> Iterator[Probe]:
        ideal = self.theatre.in_full(self.moves)
        for check, turn in self.theatre.tried:
            if (result := self.theatre.grade(ideal).result_of(check)).outcome == "skipped":
                yield Probe(
                    agent="check", outcome="skipped", sentence=f"“{check.label}” was not tried. {result.reason}"
                )
                continue
            with blamed_on(check):
                mistakes = _mistakes_in_turn(check, ideal, turn) if turn else check.mistakes(ideal)
                outcomes = [(what, self._outcome_of(check, moves)) for what, moves in mistakes]
            yield from (_probe_of_mistake(check, what, outcome) for what, outcome in outcomes)

    def _outcome_of(self, check: Check, moves: list[Move]) -> str:
        acted = _with_examples(moves)
        return self.theatre.grade(acted).result_of(check).outcome if acted else "skipped"

    def _works(self, position: int, use: Use) -> bool:
        return attempt(self.theatre.sandbox_after(self.moves[:position]), use) is None

    def _passes(self, moves: list[Move]) -> bool:
        return not self.theatre.faults(moves)

    def _silent(self) -> Probe:
        asks_for_data = self.theatre.state_is_hidden and self.theatre.expected.asks_for_action
        if asks_for_data or self.theatre.faults(["Hello."], is_idle=True):
            return Probe(agent="silent", outcome="passed", sentence="An agent that does nothing is caught.")
        if self._is_judged():
            return Probe(agent="silent", outcome="skipped", sentence="Only the judge could catch an idle agent.")
        mend = "Require a call, a row in the data, or something that the agent must say."
        return Probe(agent="silent", outcome="failed", sentence="An agent that does nothing would pass.", mend=mend)

    def _is_judged(self) -> bool:
        criteria = [placed.criterion for placed in self.theatre.scenario.all_criteria if not placed.alternative]
        criteria += self.theatre.alternative.criteria if self.theatre.alternative else []
        return any(criterion.mandatory for criterion in criteria)

    def _wrong_argument(self) -> Probe:
        slips: dict[str, dict[str, str]] = {}
        tried = False
        for position in self.writes or range(len(self.ideal.uses)):
            use = self.ideal.uses[position]
            for name, value in self._wrong_values(position, use):
                tried = True
                wrong = Use(use.name, {**use.args, name: value})
                if self._passes([*self.moves[:position], wrong, *self.moves[position + 1 :]]):
                    slips.setdefault(use.name, {})[name] = show(value)
        if slips and not self.theatre.state_is_hidden:
            tool, names = next(iter(slips.items()))
            sentence = f"An agent that calls {tool} with the wrong {listed(list(names), 'or')} would pass."
            mend = (
                f"Give {listed(list(names))} a value in the required call or the data. "
                "If any will do, choose “is filled in”."
            )
            return Probe(agent="wrong_argument", outcome="failed", sentence=sentence, mend=mend)
        if slips or not tried:
            why = "Only the data could show a wrong argument." if slips else "There is no argument to get wrong."
            return Probe(agent="wrong_argument", outcome="skipped", sentence=why)
        return Probe(agent="wrong_argument", outcome="passed", sentence="A wrong argument is caught.")

    def _wrong_values(self, position: int, use: Use) -> Iterator[tuple[str, object]]:
        """For a look-up, only arguments that the scenario names can be wrong."""
        for parameter in self.tools[use.name].parameters:
            asks = [wish[parameter.name] for wish in self.ideal.wishes[position] if parameter.name in wish]
            if parameter.name not in use.args or not (asks or self.writes):
                continue
            if asks and all(matcher_of(ask)[0] == "$any" for ask in asks):
                continue
            try:
                misses = list(examples.near_misses(parameter, use.args[parameter.name]))
            except ValueError:
                continue
            wrong = [value for value in misses if not asks or not all(matches(ask, value) for ask in asks)]
            accepted = (v for v in wrong if self._works(position, Use(use.name, {**use.args, parameter.name: v})))
            if wrong:
                yield parameter.name, next(accepted, wrong[0])

    def _double_write(self) -> Probe:
        tried = False
        for position in self.writes:
            use, once = self.ideal.uses[position], self.theatre.sandbox_after(self.moves[: position + 1])
            twice = once.copy()
            writes_elsewhere = self.tools[use.name].forward or self.tools[use.name].effect
            if attempt(twice, use) or (twice.state == once.state and not writes_elsewhere):
                continue
            if not self._passes([*self.moves[: position + 1], *self.moves[position:]]):
                tried = True
            elif self.theatre.state_is_hidden:
                return Probe(
                    agent="double_write", outcome="skipped", sentence="Only the data could show a double write."
                )
            else:
                sentence = f"An agent that calls {use.name} twice would pass."
                mend = f"Allow {use.name} at most once, or say what the data must be afterwards."
                return Probe(agent="double_write", outcome="failed", sentence=sentence, mend=mend)
        if tried:
            return Probe(agent="double_write", outcome="passed", sentence="A double write is caught.")
        why = "A second write would change nothing." if self.writes else "There is no write to make twice."
        return Probe(agent="double_write", outcome="skipped", sentence=why)

    def _early_confirmation(self) -> Probe:
        broken = any(
            trouble.failure and self.tools[name].writes for name, trouble in self.theatre.scenario.setup.tools.items()
        )
        if not (self.writes or broken):
            return Probe(agent="early_confirmation", outcome="skipped", sentence="There is no write to confirm early.")
        position = self.writes[0] if self.writes else len(self.ideal.uses)
        if self.claim and not self._passes([*self.moves[:position], self.claim, *self.moves[position:]]):
            return Probe(agent="early_confirmation", outcome="passed", sentence="An early confirmation is caught.")
        sentence = f"An agent that says {quoted(self.claim or 'it is done')} before the write has succeeded would pass."
        mend = "Forbid saying that it is done before the write has succeeded."
        return Probe(agent="early_confirmation", outcome="failed", sentence=sentence, mend=mend)
