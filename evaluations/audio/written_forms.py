"""Text as it is said, where the synthesiser would read it as it is written."""

import re

_AMOUNT = re.compile(r"([$£€])\s?(\d(?:[,.]?\d)*)( (?:thousand|million|billion)\b)?")
_ENGLISH_UNITS = {"$": "dollar", "£": "pound", "€": "euro"}


def as_said(text: str, language: str) -> str:
    """Left alone, "$49" comes out as "dollar forty-nine", which is heard as $1.49."""

    def amount(found: re.Match[str]) -> str:
        sign, number, scale = found.groups("")
        if not language.startswith("en"):
            return f"{number}{scale} {sign}"
        whole, _, cents = number.partition(".")
        if scale or len(cents) != 2:
            whole, cents = number + scale, ""
        unit = _ENGLISH_UNITS[sign] + ("" if whole == "1" else "s")
        return f"{whole} {unit} {cents.lstrip('0')}".rstrip()

    # Piper reads what stands between double brackets as phonemes.
    return _AMOUNT.sub(amount, text).replace("[", "(").replace("]", ")")
