"""A call as the two sides' remarks, in turn."""

from itertools import groupby
from typing import NamedTuple

from evaluations.core.call import Speaker
from evaluations.core.timeline import Timeline


class Remark(NamedTuple):
    """All that one side said before the other spoke."""

    speaker: Speaker
    text: str
    events: list[int]


def remarks_in(timeline: Timeline) -> list[Remark]:
    remarks = []
    for speaker, run in groupby(timeline.speech, key=lambda each: each[1].speaker):
        segments = dict(run)
        remarks.append(Remark(speaker, " ".join(each.text.strip() for each in segments.values()), list(segments)))
    return remarks
