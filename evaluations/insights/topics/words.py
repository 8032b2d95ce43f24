"""Telling the words that say what a caller wants from those that any caller might say."""

import re
import tomllib
from pathlib import Path

_LANGUAGES = tomllib.loads(Path(__file__).with_name("common_words.toml").read_text("utf-8")).values()
LINKING = {word for language in _LANGUAGES for word in language["linking"].split()}
EMPTY = {word for language in _LANGUAGES for word in language["empty"].split()}
DETAILS = {word for language in _LANGUAGES for word in language.get("detail", "").split()}
IDENTITY = {word for language in _LANGUAGES for word in language["identity"].split()}
INTRODUCTIONS = [phrase for language in _LANGUAGES for phrase in language["introduction"]]
_WORD = re.compile(r"[^\s.,;:!?¿¡…\"“”«»()—–。，、！？]+")
_CLAUSE = re.compile(r"[^.,;!?…—。，！？]+[.,;!?…—。，！？]*")
_NOT_A_PLAIN_WORD = re.compile(r"[\d∗▫*@/<>=_\[\]]")


def clauses_of(text: str) -> list[str]:
    """Each with the punctuation that ends it."""
    return _CLAUSE.findall(text)


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.replace("’", "'"))


def is_telling(word: str) -> bool:
    """Numbers, addresses and what was masked never are."""
    word = word.lower()
    if word in EMPTY or word in LINKING or word in DETAILS or _NOT_A_PLAIN_WORD.search(word):
        return False
    return any(len(part) > 1 for part in word.split("-"))
