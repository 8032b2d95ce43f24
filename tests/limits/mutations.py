"""Strategies that damage a valid sample a little, so that it gets deep into its reader."""

import json
import os
from contextlib import suppress

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scenarios_app.spec.base import BadInput

ODD_TEXT = [
    *("", " ", "\0", "\n", "a\nb", "é", "İ", "²", "٣", "\U0001f600", "\u202e", "-", ".", "x" * 300, "9" * 5000),
    *("0", "-1", "1e999", "NaN", "Infinity", "1,5", "25:61", "00:00", "24:00", "{{a}}", "{{", "(", "[", '{"a": 1e999}'),
    *("0001-01-01", "9999-12-31", "2026-02-30", "0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00"),
    *("2026-10-14 18:00:05 +99:00", "tomorrow", "in 9999 weeks", "http://[", "agent", "user", "tool", "system"),
]
ODD_VALUES = [
    *(None, True, False, 0, -1, 1, 0.5, -0.0, 1e-320, 1e308, 2**31, 10**10, 10**14, -(10**14), 2**63, 10**400),
    *([], {}, [None], [[]], [{}], [""], {"": ""}, {"$date": "tomorrow"}, {"$date": 1}, {"$any": True}),
    *({"$pattern": "(a|b)+"}, {"$pattern": "\\C"}, {"$one_of": [[], {}]}, {"$range": {"min": 1}}, {"$range": []}),
    *ODD_TEXT,
]
ODD_BYTES = [
    *(bytes([mark]) for mark in b'\0\xff\r\n\t",;|{}[]<>&:\\'),
    *(b"\xef\xbb\xbf", b"\\ud800", b"e999", b"-->", b"<v ", b"&#0;", b"\n\n"),
    *(text.encode() for text in ODD_TEXT),
]
_PLACES = st.integers(0, 2**16).map(lambda number: number * 7919)  # hypothesis favours small numbers


def examples(usual):
    """FUZZ=100 searches a hundred times as long."""
    return usual * int(os.environ.get("FUZZ", "1"))


def fuzz(read, sound, damaged, count=20):
    """The sound sample must be read, or a reader that refused everything would pass."""
    read(sound)

    @settings(max_examples=examples(count), suppress_health_check=list(HealthCheck))
    @given(damaged)
    def attempt(content):
        with suppress(BadInput):
            read(content)

    attempt()


def _slots(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _slots(value[key])


def _copy(value):
    return json.loads(json.dumps(value))


@st.composite
def mutated_json(draw, sample):
    root = [_copy(sample)]
    for _ in range(draw(st.integers(1, 3))):
        slots = list(_slots(root))
        owner, key = slots[draw(_PLACES) % len(slots)]
        match draw(st.sampled_from(["replace", "replace", "text", "remove", "repeat", "borrow", "wrap"])):
            case "remove" if owner is not root:
                del owner[key]
            case "repeat" if isinstance(owner, list):
                owner.insert(key, _copy(owner[key]))
            case "repeat":
                owner[draw(st.sampled_from(ODD_TEXT))] = _copy(owner[key])
            case "borrow":
                other, its_key = slots[draw(_PLACES) % len(slots)]
                owner[key] = _copy(other[its_key])
            case "wrap":
                owner[key] = [owner[key]]
            case "text":
                owner[key] = draw(st.sampled_from(ODD_TEXT) | st.text(max_size=8))
            case _:
                owner[key] = _copy(draw(st.sampled_from(ODD_VALUES)))
    return root[0]


@st.composite
def mutated_bytes(draw, sample):
    data = sample
    for _ in range(draw(st.integers(1, 3))):
        at = draw(_PLACES) % (len(data) + 1)
        new = draw(st.sampled_from(ODD_BYTES) | st.binary(max_size=4))
        data = data[:at] + new + data[at + draw(st.sampled_from([0, 1, len(new), 8, len(data)])) :]
    return data


@st.composite
def mutated_cells(draw, rows):
    rows = _copy(rows)
    for _ in range(draw(st.integers(1, 3))):
        row = draw(st.sampled_from(rows))
        row[draw(_PLACES) % len(row)] = draw(st.sampled_from(ODD_TEXT) | st.text("0123456789:.,-/ ape", max_size=12))
    return rows
