"""Speech to words with Whisper. It is given detected speech only, since it invents words for silence."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens, merge_punctuations

from evaluations.audio import extra, models
from evaluations.audio.detection import Span, speech_spans
from evaluations.audio.sound import A_MS, Samples, silence
from evaluations.audio.stretches import SENTENCE_END, UNCLEAR, Stretch
from evaluations.core.call import Word
from scenarios_app.spec.base import BadInput

WINDOW_MS = 28_000
LONGEST_GAP_MS = 500
MARGIN_MS = LONGEST_GAP_MS // 2  # in noise, a soft word can lie outside its span
# Whisper was trained on 30 s. Half of that takes 40% of the time, and loses nothing that we could measure.
LEAST_INPUT_MS, MOST_INPUT_MS, TAIL_MS = 15_000, 30_000, 2000
MOST_TOKENS_A_SECOND = 9
SENTENCE_END_WORTH_MS = 300


class _Placed(NamedTuple):
    """A span, and where it begins in the window that Whisper hears."""

    span: Span
    at_ms: int

    @property
    def end_ms(self) -> int:
        return self.at_ms + self.span.end_ms - self.span.start_ms


def transcribe(samples: Samples, language: str, hint: str = "") -> list[Stretch]:
    """`hint` holds words to expect, such as names."""
    return recognise(samples, speech_spans(samples), language, hint)


def recognise(samples: Samples, spans: Sequence[Span], language: str, hint: str = "") -> list[Stretch]:
    windows = _windows(spans)
    return [each for window in windows for each in _share_out(window, _words(_joined(samples, window), language, hint))]


def _windows(spans: Sequence[Span]) -> Iterator[list[_Placed]]:
    """Long pauses are closed up. A full window is divided at its longest late pause, to keep sentences whole."""
    first = 0
    while first < len(spans):
        window = [_Placed(spans[first], MARGIN_MS)]
        for span in (spans[number] for number in range(first + 1, len(spans))):
            window.append(
                _Placed(span, window[-1].end_ms + min(span.start_ms - window[-1].span.end_ms, LONGEST_GAP_MS))
            )
            if window[-1].end_ms > WINDOW_MS:
                late = range(max(len(window) * 2 // 3, 1), len(window))
                del window[max(late, key=lambda n: (window[n].at_ms - window[n - 1].end_ms, n)) :]
                break
        yield window
        first += len(window)


def _joined(samples: Samples, window: list[_Placed]) -> Samples:
    joined = silence(window[-1].end_ms + MARGIN_MS)
    for span, at_ms in window:
        before = min(MARGIN_MS, span.start_ms)
        piece = samples[(span.start_ms - before) * A_MS : (span.end_ms + MARGIN_MS) * A_MS]
        joined[(at_ms - before) * A_MS :][: len(piece)] = piece
    return joined * np.float32(0.7 / np.abs(joined).max())


def _words(samples: Samples, language: str, hint: str) -> list[Word]:
    whisper, tokenizer, length_ms = model(), _tokenizer(extra.code(language)), len(samples) // A_MS
    most = min(20 + length_ms * MOST_TOKENS_A_SECOND // 1000, 220)
    prompt = whisper.get_prompt(tokenizer, [], without_timestamps=True, hotwords=hint or None)
    for input_ms in sorted({min(max(length_ms + TAIL_MS, LEAST_INPUT_MS), MOST_INPUT_MS), MOST_INPUT_MS}):
        padded = np.pad(samples, (0, input_ms * A_MS - len(samples)))
        encoded = whisper.encode(whisper.feature_extractor(padded)[:, : input_ms // 20 * 2])
        options = {"beam_size": 3, "suppress_tokens": get_suppressed_tokens(tokenizer, [-1])}
        found = whisper.model.generate(encoded, [prompt], max_length=min(2 * (len(prompt) + most), 448), **options)
        tokens = [token for token in found[0].sequences_ids[0] if token < tokenizer.eot]
        if len(tokens) < most:
            break
    else:  # it is repeating itself, so none of it can be believed
        return []
    aligned = whisper.find_alignment(tokenizer, [tokens], encoded, length_ms // 10)[0] if tokens else []
    merge_punctuations(aligned, "\"'“¿([{-", "\"'.。,，!！?？:：”)]}、")
    words: list[Word] = []
    for each in (each for each in aligned if each["word"].strip()):
        text, start, sure = each["word"], round(each["start"] * 1000), round(float(each["probability"]), 2)
        if words and not text.startswith(" ") and text.isascii():  # the rest of "p.m." or "1,172"
            text, start, sure = words[-1].text + text, words[-1].start_ms, words.pop().confidence or 0
        words.append(Word(text=text.strip(), start_ms=start, end_ms=round(each["end"] * 1000), confidence=sure))
    return words


def _share_out(window: list[_Placed], words: list[Word]) -> Iterator[Stretch]:
    """Whisper's times are rough around pauses, so each pause is taken to lie between the two words that fit best."""
    first = 0
    for placed, following in zip(window, [*window[1:], None], strict=True):
        last = len(words)
        if following and words:
            last = min(range(first, last + 1), key=lambda n: _misfit(words, n, placed.end_ms, following.at_ms))
        yield _stretch(placed, words[first:last])
        first = last


def _misfit(words: list[Word], split: int, pause_from: int, pause_to: int) -> int:
    """A word's end is timed well. Its start often takes in the pause before it."""
    if split == 0:
        return pause_from
    end = words[split - 1].end_ms or 0
    misfit = max(pause_from - end, end - pause_to, 0) + max(end - pause_from, 0) // 2
    ends_sentence, ends_clause = SENTENCE_END.search(words[split - 1].text), words[split - 1].text.endswith(",")
    return misfit - (SENTENCE_END_WORTH_MS if ends_sentence else SENTENCE_END_WORTH_MS // 2 * ends_clause)


def _stretch(placed: _Placed, words: list[Word]) -> Stretch:
    start, end = placed.span

    def in_call(ms: int) -> int:
        return min(max(ms - placed.at_ms + start, start), end)

    timed = [
        word.model_copy(
            update={"start_ms": in_call(word.start_ms) if n else start, "end_ms": in_call(word.end_ms or 0)}
        )
        for n, word in enumerate(words)
    ]
    timed[-1:] = [word.model_copy(update={"end_ms": end}) for word in timed[-1:]]
    return Stretch(start, end, timed or [Word(text=UNCLEAR, start_ms=start, end_ms=end, confidence=0)])


@cache
def model() -> Any:
    name = extra.whisper_model()
    try:
        return WhisperModel(str(models.whisper_folder(name)), "cpu", compute_type="int8", cpu_threads=1)
    except Exception as error:  # the hub's client and the runtime each have many kinds
        raise models.unusable(name, "VOICEPROOF_WHISPER_MODEL", error) from None


@cache
def _tokenizer(language: str) -> Any:
    whisper = model()
    if language not in whisper.supported_languages:
        raise BadInput(f'The speech recogniser {extra.whisper_model()} does not know the language "{language}".')
    return Tokenizer(whisper.hf_tokenizer, whisper.model.is_multilingual, task="transcribe", language=language)


def load(language: str) -> None:
    """To find out before a call is paid for that it could not be transcribed."""
    _tokenizer(extra.code(language))
