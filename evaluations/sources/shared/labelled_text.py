"""A vendor's transcript as one string, each turn starting like "AI: Hello"."""

import re
from collections.abc import Iterator

from evaluations.sources.shared.labels import LABEL, is_capitalised, is_surely_a_name, name_words
from evaluations.sources.shared.limits import check_turns
from evaluations.sources.shared.payloads import speech
from evaluations.sources.shared.speakers import NOT_SPEAKERS, folded, obvious_role, unattributed
from scenarios_app.spec.base import BadInput, Path, Problem, Row

NOT_THE_PARTIES = NOT_SPEAKERS | {"transfer target", "transfer_target"}
OTHER_SPEAKERS = {"operator", "supervisor", "manager", "interpreter", "receptionist", "speaker", "unknown"}
_LABEL = re.compile(f"^{LABEL}", re.MULTILINE)


def labelled_turns(transcript: str, at: Path) -> list[Row]:
    if not (transcript := transcript.strip()):
        return []
    labels = list(_speakers_labels(transcript))
    names = [folded(label[1]) for label in labels]
    roles = {name: obvious_role(name) for name in names if name not in NOT_THE_PARTIES}
    if not labels or labels[0].start() or (roles and not any(roles.values())):
        raise BadInput([Problem(at, 'This does not say who speaks. Start each turn with "Agent:" or "User:".')])
    unknown = [name for name, role in roles.items() if not role]
    if len(unknown) == 1 and "caller" not in roles.values():
        roles[unknown[0]] = "caller"
    ends = [*(label.start() for label in labels[1:]), len(transcript)]
    events = []
    for name, label, end in zip(names, labels, ends, strict=True):
        if role := roles.get(name):
            events += speech(role, transcript[label.end() : end])
        elif name in roles:
            events += unattributed(transcript[label.start() : end].strip())
    return events


def _speakers_labels(transcript: str) -> Iterator[re.Match[str]]:
    """A turn can hold lines like "Date: Tuesday", or a list under a line that ends with a colon."""
    in_a_list = False
    for number, label in enumerate(_LABEL.finditer(transcript), 1):
        check_turns(number)
        name = label[1].strip()
        in_a_list = in_a_list or transcript[max(label.start() - 10, 0) : label.start()].rstrip().endswith(":")
        is_known = is_surely_a_name(name) or folded(name) in NOT_THE_PARTIES | OTHER_SPEAKERS
        is_full_name = is_capitalised(name) and len(name_words(name)) > 1
        if is_known or (is_full_name and not in_a_list):
            in_a_list = False
            yield label
