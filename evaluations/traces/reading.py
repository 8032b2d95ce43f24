"""What a span says of its call and its steps. The names are those of livekit-agents 1.8 and Pipecat 1.15.

A step is the wait for a stage's first result, since the caller hears the rest while it is being made.
"""

import re

from evaluations.core.steps import STAGES, Step
from evaluations.traces.otlp import Span

OUR_CALL_ID = "voiceproof.call_id"
OUR_STAGE = "voiceproof.stage"
CALL_IDS = (OUR_CALL_ID, "lk.job_id", "conversation.id")  # the first that a trace has counts
LONGEST_STEP_SECONDS = 3600
# By a span's name: its stage, and the attribute that holds the seconds from its start to its first result.
FIRST_RESULTS = {
    "llm_node": ("model", "lk.response.ttft"),
    "realtime_inference": ("model", "gen_ai.response.time_to_first_chunk"),
    "realtime_metrics": ("model", "gen_ai.response.time_to_first_chunk"),
    "tts_node": ("synthesis", "lk.response.ttfb"),
    "llm": ("model", "metrics.ttfb"),
    "tts": ("synthesis", "metrics.ttfb"),
}
MODEL_NAME = "gen_ai.request.model"
NO_NAME = "unknown"  # in both frameworks
_A_NAME = re.compile(r"[\w./:@-]{1,100}")


def call_id_in(spans: list[Span]) -> tuple[str, bool]:
    """The id that one trace's spans give their call, and whether it was given for us."""
    for attribute in CALL_IDS:
        for span in spans:
            if (call_id := span.attributes.get(attribute, "")) != "":
                return str(call_id), attribute == OUR_CALL_ID
    return "", False


def steps_of(span: Span) -> list[Step]:
    if (stage := span.attributes.get(OUR_STAGE)) in STAGES:
        return _whole(span, stage)
    if span.name == "function_tool" or span.attributes.get("gen_ai.operation.name") == "execute_tool":
        return _whole(span, "tool")
    if span.name == "user_turn":
        return _end_of_a_livekit_turn(span)
    if span.name == "stt":
        return _pipecat_recognition(span)
    if span.name in FIRST_RESULTS:
        return _first_result(span, *FIRST_RESULTS[span.name])
    return []


def _whole(span: Span, stage: str) -> list[Step]:
    duration = span.end_ms - span.start_ms
    if duration > LONGEST_STEP_SECONDS * 1000:
        return []
    name = _name(span, "gen_ai.tool.name", "lk.function_tool.name") if stage == "tool" else _name(span, MODEL_NAME)
    failed = span.failed or span.attributes.get("lk.function_tool.is_error") is True
    return [Step(span.start_ms, duration, stage, name, failed)]


def _first_result(span: Span, stage: str, attribute: str) -> list[Step]:
    if (wait := _ms(span, attribute)) is not None:
        return [Step(span.start_ms, wait, stage, _name(span, MODEL_NAME), span.failed)]
    # One that failed was waited for to its end. Any other with no result was cancelled, and held nobody up.
    return _whole(span, stage) if span.failed else []


def _end_of_a_livekit_turn(span: Span) -> list[Step]:
    """Both delays count from the end of the caller's speech. LiveKit gives zero for those that it does not know."""
    if not (turn_delay := _ms(span, "lk.end_of_turn_delay")):
        return []
    silent_from = span.end_ms - turn_delay
    steps = [Step(silent_from, turn_delay, "turn_detection")]
    if (text_delay := _ms(span, "lk.transcription_delay")) is not None:
        steps.append(Step(silent_from, text_delay, "recognition", _name(span, MODEL_NAME)))
    return steps


def _pipecat_recognition(span: Span) -> list[Step]:
    """The span covers the caller's speech too, and ends with the final transcript."""
    if (wait := _ms(span, "metrics.ttfb")) is None:
        return []
    return [Step(span.end_ms - wait, wait, "recognition", _name(span, MODEL_NAME), span.failed)]


def _ms(span: Span, attribute: str) -> int | None:
    seconds = span.attributes.get(attribute, "")
    if type(seconds) in (int, float) and 0 <= seconds <= LONGEST_STEP_SECONDS:
        return round(seconds * 1000)
    return None


def _name(span: Span, *attributes: str) -> str:
    """Only what looks like a name in code is kept, and never a sentence."""
    names = (str(span.attributes.get(attribute, "")) for attribute in attributes)
    return next((name for name in names if name != NO_NAME and _A_NAME.fullmatch(name)), "")
