"""What a model is told of the things on a line that are not speech. None of it is recorded as the caller's words."""

SPEAK_FIRST = "[The call has connected, and nobody has spoken yet. Begin the call.]"


def keys_pressed(keys: str) -> str:
    return f"[The caller pressed these keys on the telephone's keypad: {keys}]"


def silence(seconds: float) -> str:
    return f"[The caller has said nothing for {seconds:g} s.]"
