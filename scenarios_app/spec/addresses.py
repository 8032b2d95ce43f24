"""Addresses of a team's own services."""

import re
from functools import partial
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import parse_qsl, quote, urlsplit

from pydantic import AfterValidator, StringConstraints

from scenarios_app.spec.base import BadInput

SOCKETS = ("ws:", "wss:")
KEY = "{key}"
_SECRET_NAME = re.compile(
    r"(?:^|[-_])(?:(?:api|access|auth)?(?:key|token)|secret|password|sig|signature|auth)$|^code$", re.I
)


def origin(url: str) -> str:
    """Who receives a request to `url`. A secret is only ever sent to the origin that it was given for."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or (443 if parts.scheme in ('https', 'wss') else 80)}"


def is_on_this_host(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def with_key(url: str, key: str | None) -> str:
    """For a service that wants its key in the query."""
    place, mark, query = url.partition("?")
    return place + mark + query.replace(KEY, quote(key or "", safe=""))


def refuse_written_keys(url: str) -> None:
    """An address is shown to the whole team and kept in every version."""
    for name, value in parse_qsl(urlsplit(url).query):
        if _SECRET_NAME.search(name) and value != KEY and len(value) > 7:
            raise BadInput(
                f"An address must not hold a secret. Write {name}={KEY} in it, and give the secret as the key."
            )


def _checked(schemes: tuple[str, ...], url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in schemes and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable or " " in url:
        raise ValueError("Give a full address, like https://agent.example.com/v1")
    if parts.username or parts.password:
        raise ValueError("Leave the user name and password out of the address, and give a key instead")
    return url


_TRIMMED = StringConstraints(strip_whitespace=True, max_length=2000)
Address = Annotated[str, _TRIMMED, AfterValidator(partial(_checked, ("http", "https")))]
AnyAddress = Annotated[str, _TRIMMED, AfterValidator(partial(_checked, ("http", "https", "ws", "wss")))]
