"""A call with its secrets hidden, in what was said and in every other field that can hold text."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from evaluations.core.call import CallRecord
from evaluations.core.masking.fields import replaced
from evaluations.core.masking.finding import SecretFinder
from evaluations.core.masking.vocabulary import SECRETS, Subject


@dataclass(frozen=True)
class Redactor:
    """Masking twice changes nothing. A call with nothing to hide is returned as it is."""

    patterns: Sequence[str] = ()
    is_on: bool = True
    emails: bool = False
    phones: bool = False
    birth_dates: bool = False

    def __call__(self, call: CallRecord) -> CallRecord:
        # Marks are evidence too, so a call is read again until nothing more is found.
        while self.is_on and (changes := SecretFinder(call, self._subjects, self.patterns).changes()):
            call = replaced(call, changes)
        return call

    def text(self, text: str) -> str:
        """For text that belongs to no call, like an error message."""
        return self(CallRecord(events=[], end_reason=text)).end_reason or ""

    @property
    def digest(self) -> str:
        """The same for the same settings."""
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]

    @property
    def _subjects(self) -> tuple[Subject, ...]:
        ticks = {Subject.PHONE: self.phones, Subject.EMAIL: self.emails, Subject.BIRTH: self.birth_dates}
        return (*SECRETS, *(subject for subject, is_ticked in ticks.items() if is_ticked))
