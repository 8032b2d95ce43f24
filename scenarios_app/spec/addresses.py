"""Addresses of a team's own services."""

from functools import partial
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, StringConstraints

SOCKETS = ("ws:", "wss:")


def origin(url: str) -> str:
    """Who receives a request to `url`. A secret is only ever sent to the origin that it was given for."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.hostname}:{parts.port or (443 if parts.scheme in ('https', 'wss') else 80)}"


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
