"""What someone's words say about whose turn it is."""

import re

from evaluations.language.small_talk import is_backchannel, is_goodbye, plain

FEWEST_WORDS_OF_A_TURN = 3
_OTHER_BACKCHANNELS = re.compile(r"(?:(?:sí|ajá|vale|claro|ja|genau|oui|ouais|d'accord|sim|tá|sì|certo|oké) ){1,4}")
_AGREEMENT = re.compile(
    r"\b(?:yes|please|thanks|thank you|great|perfect|good|fine|nice|wow|correct|exactly|of course|that's|sounds"
    r"|(?:muchas )?gracias|muy bien|de acuerdo|perfecto|danke|alles klar|merci|très bien|grazie|va bene|obrigad[oa])\b"
)
_OBJECTION = re.compile(
    r"\b(?:no|nope|wait|stop|sorry|actually|hold on|hang on|excuse me|espere|espera|perdón|nein|halt|moment|non"
    r"|attendez|pardon|não|aspetti|scusi|nee|wacht)\b"
)
# No English sentence ends on one of these, whatever full stop a recogniser gives it.
_LEADS_ON = {"and", "but", "because", "the", "my", "your", "our", "um", "umm", "uh", "erm"}
_NOT_MADE_OUT = re.compile(r"\[[^][]*\]|\([^()]*\)")  # like "[unclear]" or "(inaudible speech)"
_TRAILS_OFF = re.compile(r"(?:\.\.\.|[…,—–-])$")
_FULL_STOP = re.compile(r"[.!?。！？][\"'”’)]*(?:\s|$)")


def only_listens(text: str) -> bool:
    """An "mm-hm" or the like, in any of the languages in which values are heard."""
    return is_backchannel(text) or bool(_OTHER_BACKCHANNELS.fullmatch(plain(text)))


def is_only_noise(text: str) -> bool:
    return not plain(_NOT_MADE_OUT.sub("", text))


def wants_the_turn(text: str) -> bool | None:
    """Said while the other side is talking. None for a word or two that could be meant either way."""
    if is_only_noise(text):
        return None
    words = plain(_NOT_MADE_OUT.sub("", text))
    rest = _AGREEMENT.sub("", words).strip()
    if not rest or only_listens(words) or only_listens(rest):
        return False
    if _OBJECTION.search(words):
        return True
    if is_goodbye(text):
        return False
    return True if len(rest.split()) >= FEWEST_WORDS_OF_A_TURN else None


def breaks_off(text: str) -> bool:
    if is_a_question(text):
        return False
    return bool(_TRAILS_OFF.search(text.strip())) or not _LEADS_ON.isdisjoint(plain(text).split()[-1:])


def is_a_question(text: str) -> bool:
    return text.rstrip(" \"'”’)").endswith(("?", "？"))


def sentences_in(text: str) -> list[str]:
    """The last is empty if the text ends on a full stop."""
    return _FULL_STOP.split(text.strip())
