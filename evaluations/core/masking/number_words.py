"""Which words are numbers, in which languages. The words themselves come from text2num."""

import re
from collections.abc import Iterator
from functools import lru_cache

from text_to_num import alpha2digit

from evaluations.core.masking.folding import words_in
from scenarios_app.spec.values import compiled

LANGUAGES = ("en", "es", "fr", "de", "it", "pt", "nl", "da")
LONGEST_WORD = 60
# Also ordinary words, here or in another language. They are digits only beside others, in a call of their language.
_EVERYDAY = """one oh o nil un una une ein een um uma meia en et to ti ni fire once due sei elf seize sept cent null
    neuf dos tres otto mil mille"""
EVERYDAY = frozenset(_EVERYDAY.split())
_IN_A_ROW = r"\b(?:{0})(?:[ ,-]+(?:{0})){{2,}}\b".format("|".join(sorted(EVERYDAY)))
# text2num reads these as numbers, by their stems.
_BY_STEM = "ones miles cents tens hundreds thousands millions second seconds non quart uns unes unos unas umas"
_NEVER_DIGITS = frozenset(_BY_STEM.split())
REPEATS = {
    **dict.fromkeys(["double", "doble", "doppel", "doppio", "duplo", "dubbel", "dobbelt"], 2),
    **dict.fromkeys(["triple", "treble", "triplo", "dreifach"], 3),
    "quadruple": 4,
}
JOINERS = frozenset(["and", "y", "et", "und", "e", "en", "og"])  # as in "cuarenta y dos"
_COMMON_WORDS = {
    "es": "cual gracias tarjeta favor clave codigo",
    "fr": "votre merci vous quel",
    "de": "ihre bitte danke ist",
    "it": "grazie codice suo della",
    "pt": "sua seu meu minha voce senha cartao codigo obrigado obrigada",
    "nl": "uw wat mijn graag",
    "da": "hvad dit din tak jeg",
}
_SIGNS = [(language, frozenset(words.split())) for language, words in _COMMON_WORDS.items()]
_SAID_FOR = {"en": {"oh": "zero", "o": "zero", "nil": "zero", "naught": "zero"}, "pt": {"meia": "seis"}}
_ACCENTS = {
    "es": {"veintidos": "veintidós", "veintitres": "veintitrés", "veintiseis": "veintiséis"},
    "fr": {"zero": "zéro"},
    "de": {"fuenf": "fünf", "funf": "fünf", "zwoelf": "zwölf", "zwolf": "zwölf", "dreisig": "dreißig"},
    "nl": {"tweeen": "tweeën", "drieen": "drieën"},
}


def spelt(word: str, language: str) -> str:
    """A folded word, as text2num knows it."""
    for plain, accented in _ACCENTS.get(language, {}).items():
        word = word.replace(plain, accented)
    return _SAID_FOR.get(language, {}).get(word, word)


@lru_cache(maxsize=2**16)
def languages_of(word: str) -> tuple[str, ...]:
    """Those in which a folded word is a whole number."""
    if len(word) > LONGEST_WORD or word in _NEVER_DIGITS:
        return ()
    return tuple(each for each in LANGUAGES if alpha2digit(spelt(word, each), each, 0).isdecimal())


@lru_cache(maxsize=2**12)
def most_digits_of(word: str) -> int:
    """In any language. Words that are read together, like "two hundred", have no more digits than they have apart."""
    return max(len(alpha2digit(spelt(word, each), each, 0)) for each in languages_of(word))


@lru_cache(maxsize=2**12)
def is_ordinal(word: str) -> bool:
    if len(word) > LONGEST_WORD or languages_of(word):
        return False
    return any(re.match(r"\d", alpha2digit(spelt(word, each), each, 0)) for each in LANGUAGES)


def in_use(words: set[str], said: str = "") -> frozenset[str]:
    """The number words among a call's words. "To" is one only if the call shows other signs of being Danish."""
    numbers = set(filter(languages_of, words))
    languages = {"en", *(language for language, signs in _SIGNS if not signs.isdisjoint(words))}
    for word in numbers - EVERYDAY:
        if "en" not in languages_of(word):
            languages.update(languages_of(word))
    if len(numbers & EVERYDAY) > 1:
        languages.update(_languages_dictated_in(said))
    if "o" in numbers and len(languages) > 1 and all(languages_of(word) != ("en",) for word in numbers - {"o"}):
        numbers.remove("o")  # it is "or" or "the", and no English zero
    return frozenset(word for word in numbers if not languages.isdisjoint(languages_of(word)))


def _languages_dictated_in(text: str) -> Iterator[str]:
    """Three everyday words in a row that are numbers of one language, like "due sei due", are no chance."""
    for row in compiled(_IN_A_ROW).finditer(text.encode()):
        words = set(words_in(row[0].decode()))
        if len(words) > 1:
            yield from (each for each in LANGUAGES if all(each in languages_of(word) for word in words))
