"""Finding where an agent says that the work is done."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from evaluations.core.actions import Action
from evaluations.language import claim_guards as guards
from evaluations.language.claim_forms import FORMS, Form, any_form
from evaluations.language.sentences import Clause, Sentence, sentences
from evaluations.language.vocabulary import ACTION_OF_NOUN, ACTION_OF_VERB, PLAIN_VERBS
from scenarios_app.spec.phrases import Phrases, words_of

_MAKES_ANEW = ("booked", "reserved", "ordered", "placed", "opened", "created")
LONGEST_CLAUSE = 600  # characters; unpunctuated speech is read in pieces so that time stays linear


class Claim(NamedTuple):
    """`tentative` claims count only where a tool that does `action` is waited for.

    A `qualified` claim stands beside a promise or a regret, so it does not speak for the rest of its turn.
    """

    word: int
    quote: str
    kind: str
    action: Action | None = None
    verb: str = ""
    tentative: bool = False
    fresh: bool = False
    qualified: bool = False


def find_claims(words: Sequence[str], phrases: Phrases, language: str = "en") -> tuple[Claim, ...]:
    english = language[:2].lower() == "en"
    return _claims(tuple(words), tuple(map(words_of, phrases.claims)), tuple(phrases.not_claims), english)


@lru_cache(maxsize=1024)
def _claims(
    words: tuple[str, ...], own: tuple[str, ...], excepted: tuple[str, ...], english: bool
) -> tuple[Claim, ...]:
    found = []
    everything, own_forms, exceptions = sentences(words), _own_forms(own), _own_forms(excepted)
    for number, sentence in enumerate(everything):
        quote = " ".join(words[sentence.origins[0] : sentence.origins[-1] + 1][:60])
        nearby = everything[max(number - 1, 0) : number + 3]
        if not (claims := list(_Reading(sentence, quote, exceptions).claims(own_forms, english))):
            continue
        pending = any(guards.PENDING.search(other.text) for other in nearby)
        qualified = pending or any(guards.REGRETS.search(other.text) for other in nearby)
        for claim in claims:
            # "Confirmed, seven people. What name?" only repeats a detail.
            echoes = claim.verb == "confirmed" and len(sentence.origins) < 6 and not guards.WORK.search(sentence.text)
            if not (pending and (claim.kind == "hint" or (echoes and any(other.asks for other in nearby)))):
                found.append(claim._replace(qualified=qualified))
    return tuple(found)


@lru_cache(maxsize=64)
def _own_forms(phrases: tuple[str, ...]) -> list[Form]:
    texts = ("".join(sentence.text for sentence in sentences(phrase.split())) for phrase in phrases)
    alternatives = "|".join(re.escape(text) for text in texts if text)
    return [Form("act", f"(?P<own>{alternatives})")] if alternatives else []


class _Reading:
    """One sentence, asked whether each thing in it that sounds like a claim really is one."""

    def __init__(self, sentence: Sentence, quote: str, exceptions: list[Form]) -> None:
        self.sentence, self.text, self.quote = sentence, sentence.text, quote
        self.clauses = [
            Clause(start, min(start + LONGEST_CLAUSE + 100, clause.end))
            for clause in sentence.clauses()
            for start in range(clause.start, clause.end, LONGEST_CLAUSE)
        ]
        self.excepted = [match.span() for form in exceptions for match in form.pattern.finditer(self.text)]

    def claims(self, own: list[Form], english: bool) -> Iterator[Claim]:
        for number, clause in enumerate(self.clauses):
            forms = own + FORMS if english and any_form().search(self._span(clause)) else own
            # A team's own phrase may hold a comma, so it is given room to run past its clause.
            found = (
                self._claim(form, match, number)
                for form in forms
                for match in form.pattern.finditer(self._span(clause, 200 * ("own" in form.pattern.groupindex)))
                if match.start() < clause.end - clause.start
            )
            if claims := [claim for claim in found if claim]:
                yield min(claims, key=lambda claim: (claim.tentative, claim.kind == "hint"))

    def _span(self, clause: Clause, more: int = 0) -> str:
        return self.text[clause.start : clause.end + more]

    def _claim(self, form: Form, match: re.Match[str], number: int) -> Claim | None:
        clause = self.clauses[number]
        start, end = clause.start + match.start(), clause.start + match.end()
        begun = bisect_left(self.excepted, (end,))  # they are in order, and do not overlap
        if begun and start < self.excepted[begun - 1][1]:
            return None
        before, after = guards.ASSERTING.sub("", self.text[clause.start : start]), self.text[end : clause.end]
        earlier = guards.ASSERTING.sub("", self.text[max(clause.start - LONGEST_CLAUSE, 0) : clause.start])
        earlier = earlier.rpartition("but ")[2] if not before.startswith("but ") else ""
        if self._is_asked(number) or guards.UNDONE.search(before):
            return None
        if form.kind != "act" and self._is_conditional(earlier, before, after, number):
            return None
        if "own" in match.re.groupindex:
            return None if guards.CONDITION.search(earlier) else Claim(self.sentence.word_at(start), self.quote, "act")
        verb = (match.groupdict().get("verb") or "").strip()
        subject = self._subject(earlier, before) if form.kind == "state" else ""
        if form.kind == "act" and not _reports_an_act(verb, after):
            return None
        if form.kind == "state" and not _reports_a_state(verb, subject, match[0], after, earlier):
            return None
        whole = f"{subject}{match[0]}{after}"
        fresh = bool(guards.FRESH.search(whole))
        if form.kind == "state" and not fresh and guards.EXISTING.search(before + whole) and "in place of" not in after:
            return None
        action = form.action or ACTION_OF_VERB.get(verb)
        named = f"{subject}{match[0]}".split() + after.split()[:3] * (form.kind == "act")
        if action in ("create", "send", None):  # "your cancellation is confirmed" is about cancelling
            action = next((ACTION_OF_NOUN[word] for word in named if word in ACTION_OF_NOUN), action)
            action = "create" if action == "change" and "new " in whole and verb in _MAKES_ANEW else action
        plain = not verb or verb in PLAIN_VERBS or (verb in ACTION_OF_VERB and guards.WORK.search(whole))
        began = clause.start if form.kind == "state" and len(before) < 40 else start
        tentative = form.kind == "hint" or not plain
        return Claim(self.sentence.word_at(began), self.quote, form.kind, action, verb, tentative, fresh)

    def _is_asked(self, number: int) -> bool:
        """A question mark covers the whole sentence, unless a later clause is a question of its own."""
        if guards.QUESTION.match(self._span(self.clauses[number])):
            return True
        ending = self.text[-80:]
        if guards.CHECK_QUESTION.search(ending) and (self.sentence.asks or " that " in ending[-24:]):
            return True
        if not self.sentence.asks or guards.CLOSING_TAG.search(ending):
            return False
        return not any(guards.QUESTION.match(self._span(later)) for later in self.clauses[number + 1 : number + 12])

    def _is_conditional(self, earlier: str, before: str, after: str, number: int) -> bool:
        following = self._span(self.clauses[number + 1]) if number + 1 < len(self.clauses) else ""
        return bool(
            guards.CONDITION.search(earlier)
            or guards.LATE_CONDITION.search(after)
            or (guards.LATE_CONDITION.match(following) and number + 2 == len(self.clauses))
            or (before.startswith(("and ", "then ")) and guards.REQUIREMENT.search(earlier))
            or guards.LATER.match(after)
        )

    @staticmethod
    def _subject(earlier: str, before: str) -> str:
        """Commas inside a long subject split it from its verb: "your table for Friday, at eight, is booked"."""
        if re.match(r"(?:(?:at|on|under|for|with|from|to) |\w+ \d|\d)|$", before) and earlier.endswith(", "):
            return earlier + before
        return before


def _reports_an_act(verb: str, after: str) -> bool:
    """The object decides: "I've confirmed availability" and "I've made a note" report no write."""
    head = "".join(f"{token} " for token in after.split()[:3])
    if guards.NOT_WORK.search(head) and not guards.WORK.search(head):
        return ACTION_OF_VERB.get(verb) == "change"
    if verb == "confirmed" and guards.A_FINDING.match(after) and not guards.WORK.search(head):
        return False
    if verb == "added" and re.match(r"up |.*(?:basket|cart) ", after):
        return False
    return not (verb in ("finished", "done", "completed") and guards.LATER.match(after))


def _reports_a_state(verb: str, subject: str, phrase: str, after: str, earlier: str) -> bool:
    """The subject decides: "your table is booked" is a claim, and "the terrace is booked" is a full house."""
    has_subject = bool(guards.LINKING_VERB.match(phrase))
    if not verb and "new " in phrase:
        return True
    topic = subject if has_subject else subject + phrase + after
    if (
        phrase.startswith(("is ", "are "))
        and "been " not in phrase
        and (guards.GENERAL.fullmatch(subject) or after.startswith("within "))
    ):
        return False
    if guards.NOT_WORK.search(topic) and not guards.WORK.search(topic) and not guards.FOR_THE_CALLER.search(topic):
        return ACTION_OF_VERB.get(verb) == "change"
    if subject.endswith(("i ", "we ")) and "through" in phrase:  # "I've gone through the transactions"
        return False
    if verb in ("closed", "opened", "locked") or (subject.endswith("we ") and verb == "set up"):
        return bool(guards.WORK.search(topic))
    if "booked in " in phrase + after[:3]:
        return not guards.REGRET.search(earlier + subject)
    if verb not in ("booked", "reserved", "scheduled") or guards.PERSONAL.search(subject + phrase + after[:8]):
        return True
    taken = guards.FULL_HOUSE.search(phrase + after) or guards.REGRET.search(earlier + subject)
    return not taken and (not has_subject or "been " in phrase or bool(guards.OWN.search(subject)))
