"""The settings of an agent that is called over SIP."""

import re
from ipaddress import ip_address
from typing import Annotated, Self
from urllib.parse import quote

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from evaluations.connectors.production_tools import ProductionToolsSettings
from evaluations.connectors.settings import ADMIN_ONLY, FEW_CALLS, GreetingSeconds, Secret, VoiceSettings
from evaluations.connectors.sip.addresses import SipAddress, bare_number, sip_address
from scenarios_app.spec.addresses import is_on_this_host
from scenarios_app.spec.base import Problem, faults

OUR_HEADERS = "X-Voiceproof-"
CALLS_TO_A_NUMBER = 2
LONGEST_EXTENSION = 6


def _destination(text: str) -> str:
    if not bare_number(text):
        sip_address(text)
    return text


def _proxy(text: str) -> str:
    address = text if text.lower().startswith(("sip:", "sips:")) else f"sip:{text}"
    sip_address(address)
    return address


def _user(text: str) -> str:
    if not re.fullmatch(r"[\w.+@*#~=-]+", text, re.ASCII):
        raise ValueError("Use only letters, digits and marks like . _ - + @")
    return text


def _ip_address(text: str) -> str:
    try:
        return str(ip_address(text.partition("%")[0]))
    except ValueError:
        raise ValueError("Give an IP address, like 203.0.113.7") from None


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[Xx]-[\w-]{1,60}", name, re.ASCII):
            raise ValueError("A header's name begins with X-, and has only letters, digits, - and _")
        if name.lower().startswith(OUR_HEADERS.lower()):
            raise ValueError(f"Names that begin with {OUR_HEADERS} are kept for Voiceproof's own headers")
        if not value.isprintable() or len(value) > 500:
            raise ValueError(f"The value of {name} must be one line of up to 500 characters")
    return headers


_Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)]
_User = Annotated[_Line, AfterValidator(_user)]
_CallerId = Annotated[_Line, AfterValidator(lambda text: bare_number(text) or _user(text))]


class SipSettings(VoiceSettings, ProductionToolsSettings):
    url: Annotated[_Line, AfterValidator(_destination)] = Field(
        description="Like sip:bot@sip.example.com, or a number that the team's settings let tests dial."
    )
    proxy: Annotated[Annotated[_Line, AfterValidator(_proxy)] | None, ADMIN_ONLY] = Field(
        None, title="Trunk or outbound proxy", description="Like trunk.example.com:5060. A number needs one."
    )
    username: Annotated[_User | None, ADMIN_ONLY] = Field(
        None, title="User name", description="If the far end asks callers to sign in."
    )
    password: Secret = Field(None, description="For that user name.")
    caller_id: Annotated[_CallerId | None, ADMIN_ONLY] = Field(
        None,
        title="Caller ID",
        description="The number or name to call from. Empty means the user name. Calls from it count as tests.",
    )
    shares_caller_id: Annotated[bool, ADMIN_ONLY] = Field(
        False,
        title="Real calls also come from this caller ID",
        description="A call from it then counts as a test only while one of this agent's runs is going in this portal.",
    )
    advertised_address: Annotated[Annotated[_Line, AfterValidator(_ip_address)] | None, ADMIN_ONLY] = Field(
        None, description="The workers' public IP address, if they are behind NAT."
    )
    calls_at_once: Annotated[int | None, ADMIN_ONLY] = Field(
        None, ge=1, le=1000, description=f"The most in one run. Empty means {CALLS_TO_A_NUMBER} for a number."
    )
    greeting_seconds: GreetingSeconds = 4
    headers: Annotated[dict[str, str], AfterValidator(_headers), ADMIN_ONLY] = Field(
        {}, max_length=20, title="Extra headers", description="One to a line, like X-Site = harbour."
    )
    uses_tools_url: bool = Field(
        False,
        title="It runs its tools at the address in X-Voiceproof-Tools-Url",
        description="Otherwise checks of tools and data are undecided for a call in which it used none.",
    )

    @model_validator(mode="after")
    def _has_a_way_to_a_number(self) -> Self:
        if bare_number(self.address) and not self.proxy:
            raise faults(Problem(("proxy",), "A telephone number is dialled through a trunk. Give its address."))
        return self

    @property
    def identity(self) -> tuple[str | None, ...]:
        return self.url, self.proxy

    @property
    def is_a_local_copy(self) -> bool:
        """It is called on this very host, and not by a number or through a proxy, which could lead anywhere."""
        return not (self.proxy or self.telephone_number) and is_on_this_host(f"//{self.first_hop.place}")

    @property
    def first_hop(self) -> SipAddress:
        return sip_address(self.proxy or self.url)

    @property
    def called_uri(self) -> str:
        if number := bare_number(self.url):
            return f"sip:{quote(number, safe='+*')}@{self.first_hop.place};user=phone"
        return self.url

    @property
    def caller_uri(self) -> str:
        """A trunk finds an account by its own domain. Anyone else is told of none."""
        user = self.caller_id or (self.username or "voiceproof").partition("@")[0]
        domain = self.first_hop.host if self.proxy or self.username else "voiceproof.invalid"
        return f"sip:{quote(user, safe='+*')}@{domain}"

    @property
    def audience(self) -> str:
        return f"sip:{self.first_hop.place}"

    @property
    def telephone_number(self) -> str | None:
        """A few digits are an extension, but through a trunk they could reach the emergency services."""
        number = sip_address(self.called_uri).number
        is_direct = not (self.proxy or self.username)
        if number and is_direct and number.isdigit() and len(number) <= LONGEST_EXTENSION:
            return None
        return number

    @property
    def may_ignore_our_tools(self) -> bool:
        return not self.uses_tools_url

    def trials_at_once(self, asked: int | None = None) -> int:
        limit = self.calls_at_once or (CALLS_TO_A_NUMBER if self.telephone_number else None)
        if limit:
            return min(asked or limit, limit)
        return asked or (self.usual_trials_at_once if self.is_a_local_copy else FEW_CALLS)
