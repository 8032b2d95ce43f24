"""The base of a connector's settings, from which its form, its keys in an agent file and its read-back come."""

from collections.abc import Mapping
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, ClassVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, ConfigDict, Field, PlainSerializer, ValidationError

from scenarios_app.spec.addresses import SOCKETS, AnyAddress, origin
from scenarios_app.spec.base import BadInput, Label, Row, Spec, problems_in
from scenarios_app.spec.described_settings import in_sentence_case

KEY = "key"
# For an agent whose lines are shared with real callers, and paid for by the minute.
FEW_CALLS = 4


def _require_scheme(url: str, *, is_socket: bool) -> str:
    if url.lower().startswith(SOCKETS) != is_socket:
        schemes = "wss:// or ws://" if is_socket else "https:// or http://"
        raise ValueError(f"This kind of agent has an address that begins with {schemes}")
    return url


class _Mark:
    """In a setting's `Annotated`, this says who may change it, or where it is kept."""


ADMIN_ONLY = _Mark()
_SECRET = _Mark()

# A secret is kept encrypted, apart from the agent's document. Only the connector that plays a trial is given it.
Secret = Annotated[str | None, _SECRET, ADMIN_ONLY, Field(repr=False)]
HttpAddress = Annotated[AnyAddress, AfterValidator(partial(_require_scheme, is_socket=False))]
SocketAddress = Annotated[AnyAddress, AfterValidator(partial(_require_scheme, is_socket=True))]
ModelName = Annotated[Label, Field(description="As the provider names it.")]
Prompt = Annotated[
    str,
    Field(
        max_length=500_000,
        description="Each scenario's context fills any {{variables}} here, and is added at the end with its date.",
        json_schema_extra={"rows": 10},
    ),
]
Streams = Annotated[bool, Field(title="Stream replies, so that timings count from the first word")]
VoiceName = Annotated[Label | None, Field(description="As the provider names it. Empty means its default.")]
Dollars = Annotated[Decimal, Field(ge=0, le=1000), PlainSerializer(float, when_used="json")]
GreetingSeconds = Annotated[
    float, Field(ge=0, le=60, title="Seconds to wait for a greeting", description="0 if the caller must speak first.")
]


def _usual_title(name: str) -> str:
    return "Address" if name == "url" else in_sentence_case(name)


class ConnectorSettings(Spec):
    """`url`, `model` and `prompt` mean the same for every connector that has them, and pages show them as such."""

    model_config = ConfigDict(field_title_generator=lambda name, _: _usual_title(name))

    # For the command line: the environment variable that usually holds the key, by who may be sent it.
    key_variables: ClassVar[Mapping[str, str]] = {}
    usual_trials_at_once: ClassVar[int] = 100

    timeout_seconds: float = Field(60, gt=0, le=600, title="Seconds to wait for a reply")

    @property
    def address(self) -> str:
        """Where the agent is reached."""
        return getattr(self, "url", None) or ""

    @property
    def audience(self) -> str:
        """Who may be sent the secrets. When this changes, they have to be entered again."""
        return origin(self.address) if urlsplit(self.address).hostname else self.address

    def audience_of(self, secret: str) -> str:
        """Override this for a secret that is not sent to the agent's address."""
        return self.audience

    @property
    def telephone_number(self) -> str | None:
        """The one that a trial would dial."""
        return None

    @property
    def may_ignore_our_tools(self) -> bool:
        """If so, a call in which the agent used none of them says nothing about its tools or the data."""
        return False

    def trials_at_once(self, asked: int | None = None) -> int:
        return asked or self.usual_trials_at_once

    @classmethod
    def secret_names(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if _SECRET in field.metadata]

    @classmethod
    def admin_only_names(cls) -> list[str]:
        return [name for name, field in cls.model_fields.items() if name == "url" or ADMIN_ONLY in field.metadata]

    @classmethod
    def checked_alone(cls, name: str, value: Any) -> Row:
        """One setting as a document has it, whatever the others are."""
        if value is None and cls.model_fields[name].is_required():
            return {}
        settings = cls.model_construct()
        try:
            cls.__pydantic_validator__.validate_assignment(settings, name, value)
        except ValidationError as error:
            raise BadInput(problems_in(error.errors(), {name: value})) from None
        return settings.model_dump(mode="json", exclude_defaults=True, include={name})

    @classmethod
    def title_of(cls, name: str) -> str:
        field = cls.model_fields.get(name)
        return field.title if field and field.title else _usual_title(name)


class VoiceSettings(ConnectorSettings):
    usd_per_minute: Dollars | None = Field(
        None, title="US dollars a minute", description="For a connected minute, in place of any listed price."
    )
