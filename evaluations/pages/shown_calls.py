"""The calls that a page counted travel in its form, so that its button acts on those and on no others."""

from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from django.core import signing

SALT = "shown calls"


class Shown(NamedTuple):
    """`terms` are whatever else the page's estimate rested on."""

    call_ids: list[int]
    terms: list[str]


def pack(call_ids: Iterable[int], terms: Iterable[str] = ()) -> str:
    steps = [later - earlier for earlier, later in pairwise([0, *sorted(call_ids)])]  # these compress, and ids do not
    return signing.dumps([steps, list(terms)], salt=SALT, compress=True)


def unpack(text: str) -> Shown | None:
    try:
        steps, terms = signing.loads(text, salt=SALT)
    except signing.BadSignature:
        return None
    return Shown(list(accumulate(steps)), terms)
