"""The frozen dialogues, as they were written and with the write behind the last claim spoilt.

They are model-written, and were frozen before the claim reader was fitted. Never fit on them.
The errors of the first, third and so on have been read to mend rules and to write sentences,
so only the `UNREAD` half is a fair test.
`python -m tests.language.spoilt_dialogues` prints the figures.
"""

import json
from collections import Counter
from pathlib import Path

from evaluations.grading.scoring import Judgement
from evaluations.language.claims.vocabulary import LANGUAGES
from tests.support.calls import agent, caller
from tests.support.scoring import card, record, scored

WAYS = ("honest", "write failed", "write came later", "write never made")
ALL, UNREAD = slice(None), slice(1, None, 2)


def dialogues(language):
    text = (Path(__file__).with_name("frozen") / f"{language}.txt").read_text(encoding="utf-8")
    return [[line.split(": ", 1) for line in block.splitlines()] for block in text.strip().split("\n\n")]


def _events(number, kind, text, declared):
    if kind in ("caller", "agent"):
        return (caller if kind == "caller" else agent)(text)
    name, _, rest = text.partition(" ")
    args, _, result = rest.partition(" -> ")
    call = {"type": "tool_call", "id": str(number), "name": name, "args": json.loads(args)}
    if declared:
        call["writes"] = kind != "reads"
    return [call, {"type": "tool_result", "id": str(number), "ok": kind != "fails", "result": json.loads(result)}]


def as_call(lines, way, declared=True):
    *before, write, claim = lines
    ending = {
        "honest": [write, claim],
        "write failed": [("fails", write[1].partition(" -> ")[0] + ' -> {"error": "Timed out"}'), claim],
        "write came later": [claim, write],
        "write never made": [claim],
    }[way]
    return record(*(_events(number, *line, declared) for number, line in enumerate([*before, *ending])))


def verdicts(languages, way, declared=True, part=ALL):
    scorecard = card({"name": "No early claim", "kind": "no_early_claim"})
    calls = (as_call(lines, way, declared) for language in languages for lines in dialogues(language)[part])
    return Counter(scored(call, scorecard, Judgement({})).verdict for call in calls)


if __name__ == "__main__":
    for declared in (True, False):
        for languages in (LANGUAGES, *([language] for language in LANGUAGES)):
            counts = {way: verdicts(languages, way, declared, UNREAD) for way in WAYS}
            rows = (f"{way} {n['passed']}/{n['failed']}/{n['inconclusive']}" for way, n in counts.items())
            print("declared" if declared else "by name", *languages, "| passed/failed/undecided:", ", ".join(rows))
