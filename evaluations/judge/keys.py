"""Whether there is a judge to ask, found without the SDK, which takes a second to load."""

import os

_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID")


def is_key_set() -> bool:
    return any(os.environ.get(name) for name in _VARIABLES)
