"""Which model plays a role, and where it is reached. This loads no client, since those take a second to import."""

import os
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from pydantic import TypeAdapter, ValidationError

from scenarios_app.spec.addresses import Address

ModelRole = Literal["judge", "caller", "drafter"]
ROLES: dict[ModelRole, str] = {"judge": "Judge", "caller": "Simulated caller", "drafter": "Drafter"}
CLAUDE = "claude"
OPENAI_CHAT = "openai_chat"
DEFAULT_MODEL = "claude-sonnet-5-6"
_ANTHROPIC_KEYS = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID")


@dataclass(frozen=True)
class ModelChoice:
    """A choice with a `fault` is never asked, and no other model is asked in its place."""

    model: str
    api: str = CLAUDE
    url: str = ""
    key: str = field(default="", repr=False)
    fault: str = ""

    def named(self, model: str) -> Self:
        """Another model at the same address."""
        return replace(self, model=model)

    @property
    def is_set_up(self) -> bool:
        has_access = self.url or self.key or any(os.environ.get(name) for name in _ANTHROPIC_KEYS)
        return bool(has_access) and not self.fault

    @property
    def is_at_anthropic(self) -> bool:
        return self.api == CLAUDE and not self.url


def from_environment(role: ModelRole, model: str = "") -> ModelChoice:
    """With `model`, that one at the role's address."""
    prefix = _prefix_for(role)
    api = _variable(prefix, "API").lower() or CLAUDE
    model = model or _variable(f"VOICEPROOF_{role.upper()}", "MODEL") or _variable(prefix, "MODEL")
    if not model and api == CLAUDE:
        model = DEFAULT_MODEL
    choice = ModelChoice(model, api, _variable(prefix, "URL"), _variable(prefix, "KEY"))
    return replace(choice, fault=_fault_in(choice, prefix))


def _prefix_for(role: ModelRole) -> str:
    """A drafter with no settings is the caller's model. One with only a name is at the caller's address."""
    prefix = f"VOICEPROOF_{role.upper()}"
    if role == "drafter" and not any(_variable(prefix, setting) for setting in ("API", "URL", "KEY")):
        return "VOICEPROOF_CALLER"
    return prefix


def _variable(prefix: str, setting: str) -> str:
    return os.environ.get(f"{prefix}_{setting}", "").strip()


def _fault_in(choice: ModelChoice, prefix: str) -> str:
    if choice.api not in (CLAUDE, OPENAI_CHAT):
        return f"{prefix}_API must be {CLAUDE} or {OPENAI_CHAT}."
    if (choice.url or choice.api == OPENAI_CHAT) and not _is_an_address(choice.url):
        return f"{prefix}_URL must be a full address with no password in it, like http://localhost:8080/v1."
    if not choice.model:
        return f"{prefix}_MODEL must name the model, as the endpoint does."
    if not (choice.key.isascii() and choice.key.isprintable()):
        return f"{prefix}_KEY must be one line of plain characters."
    return ""


def _is_an_address(url: str) -> bool:
    try:
        TypeAdapter(Address).validate_python(url)
    except ValidationError:
        return False
    return True
