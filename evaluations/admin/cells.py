"""Small pieces of pages that lists show too."""

from typing import Any

from django.template.loader import render_to_string
from django.utils.safestring import SafeString


def part(name: str, **context: Any) -> SafeString:
    return render_to_string(f"voiceproof/parts/{name}.html", context)
