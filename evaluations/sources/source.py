"""What a source of calls is: a reader for its JSON and, if it posts its calls to us, a webhook."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluations.core.call import CallRecord
from scenarios_app.spec.base import Spec


class Posted(NamedTuple):
    """One request to a webhook, with what its inbox holds to check it by."""

    headers: Mapping[str, str]  # the names are in small letters
    body: bytes  # as it came, before any parsing
    received_at: float  # seconds since the epoch
    secret: bytes
    settings: Any  # an instance of the webhook's `settings`


@dataclass(frozen=True, kw_only=True)
class Webhook:
    """`refusal` says why a request is not the sender's, and gives None for a genuine one."""

    refusal: Callable[[Posted], str | None]
    steps: str  # what an admin must do at the sender's end
    takes_our_secret: bool = False  # otherwise the sender has a secret of its own, which an admin pastes in
    settings: type[Spec] = Spec  # each field gets a text box on the page, and needs a default


@dataclass(frozen=True, kw_only=True)
class Source:
    """`recognises` is shown any parsed JSON. `read` is given only what that took, and may raise BadInput."""

    label: str
    recognises: Callable[[Any], bool]
    read: Callable[[Any], CallRecord]
    webhook: Webhook | None = None
    # A vendor gives every call an id of its own, where in a written file "call-1" can be many calls.
    is_vendor: bool = True
    # The names of its messages that carry a recording. They are slow to read, so they wait apart.
    audio_messages: tuple[str, ...] = ()
    # Whether the vendor has redacted this copy of a call, so that nothing from a raw copy may be merged into it.
    is_redacted: Callable[[CallRecord], bool] = lambda call: False
