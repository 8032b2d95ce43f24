"""Say sentences over a telephone line, and keep what recognition makes of them: `python -m tests.fitting.hearing`.

Those that come out in other words go to `sentences/en-by-telephone.tsv` with their labels, for the next fit.
"""

import random
import re

import click
import numpy as np

from evaluations.audio import conditions, extra, recognition, synthesis
from evaluations.audio.detection import Span
from evaluations.audio.sound import A_MS, silence
from tests.fitting import examples

FILE = examples.FOLDER / "en-by-telephone.tsv"
# Other sentences are garbled too, or garbled speech would itself look like a claim.
HOW_MANY = {"did": 400, "is": 450, "will": 125, "ask": 100, "none": 300}
MOST_WORDS = 12
AT_ONCE = 6  # Whisper takes nearly as long for one sentence as for several
PAUSE_MS = 600
NEGATION = re.compile(r"(?i)n't\b|\bnot?\b")
LEAST_KEPT = 0.5  # of a sentence's words; with fewer, its label says nothing of what was heard


def heard(texts, voice):
    spans, pieces, at_ms = [], [], PAUSE_MS
    for text in texts:
        samples = synthesis.synthesise(text, voice)
        length_ms = len(samples) // A_MS
        spans.append(Span(at_ms, at_ms + length_ms))
        pieces += [silence(PAUSE_MS), samples[: length_ms * A_MS]]
        at_ms += length_ms + PAUSE_MS
    on_the_line = conditions.through_telephone(np.concatenate([*pieces, silence(PAUSE_MS)]))
    return [" ".join(word.text for word in each.words) for each in recognition.recognise(on_the_line, spans, "en")]


def is_garbled(said, text):
    before, after = (re.findall(r"[a-z']+", each.lower()) for each in (said, text))
    is_whole = len(set(before) & set(after)) >= LEAST_KEPT * len(before) and abs(len(before) - len(after)) < 3
    is_negated = bool(NEGATION.search(text)) != bool(NEGATION.search(said))
    return before != after and is_whole and not is_negated and text.endswith((".", "!", "?"))


@click.command()
def main():
    FILE.unlink(missing_ok=True)
    dice, chosen = random.Random(0), []
    short = [(label, text) for label, text in examples.sentences_in("en") if len(text.split()) <= MOST_WORDS]
    for wanted, number in HOW_MANY.items():
        chosen += dice.sample([(label, text) for label, text in short if label == wanted], number)
    dice.shuffle(chosen)
    voices = extra.voices_for("en")
    with FILE.open("w", encoding="utf-8", buffering=1) as file:
        for first in range(0, len(chosen), AT_ONCE):
            group = chosen[first : first + AT_ONCE]
            texts = heard([said for _, said in group], dice.choice(voices))
            for (label, said), text in zip(group, texts, strict=True):
                if is_garbled(said, text):
                    file.write(f"{label}\t{text}\n")


if __name__ == "__main__":
    main()
