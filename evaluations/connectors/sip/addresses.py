"""SIP addresses as people write them. Only characters that can stand in a SIP header are let through."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from scenarios_app.spec.telephone_numbers import number_in

USUAL_PORT = 5060
_ADDRESS = re.compile(
    r"sip:(?:(?P<user>[\w.!~*'()&=+$,;/%#-]+)@)?"
    r"(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]{1,5}))?"
    r"(?P<parameters>(?:;[\w.!~*'()&=+$/%-]+)*)",
    re.ASCII | re.IGNORECASE,
)


class SipAddress(NamedTuple):
    user: str
    host: str  # in brackets, if it is an IPv6 address
    port: int
    transport: str

    @property
    def place(self) -> str:
        return self.host if self.port == USUAL_PORT else f"{self.host}:{self.port}"

    @property
    def number(self) -> str | None:
        """Its user, if that is all digits."""
        return number_in(unquote(self.user).partition(";")[0])


def sip_address(text: str) -> SipAddress:
    if text.lower().startswith("sips:"):
        raise ValueError("Voiceproof cannot encrypt SIP. Give an address that begins with sip:")
    if re.match(r"sip:[^@]*:[^@]*@", text, re.IGNORECASE):
        raise ValueError("Leave the password out of the address, and give it as the password")
    found = _ADDRESS.fullmatch(text)
    if not found or not 0 < (port := int(found["port"] or USUAL_PORT)) < 65_536:
        raise ValueError("Give a SIP address, like sip:bot@sip.example.com")
    named = re.search(r";transport=([^;]*)", found["parameters"].lower())
    transport = named[1].upper() if named else "UDP"
    if transport not in ("UDP", "TCP"):
        raise ValueError("The transport must be udp or tcp")
    return SipAddress(found["user"] or "", found["host"].lower(), port, transport)


def bare_number(text: str) -> str | None:
    """One that is written with no host."""
    return number_in(text.lower().removeprefix("tel:"))
