"""The way to the far end: its address, ours, and which others it may send us to."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple

from evaluations.connectors.sip.addresses import SipAddress
from evaluations.net import outage, reach
from evaluations.net.outage import Outage

Place = tuple[str, int]


class Route(NamedTuple):
    """Sockets listen on `interface` alone. The far end is told `advertised`."""

    name: str
    far_end: Place
    interface: str
    advertised: str

    @property
    def stays_on_this_host(self) -> bool:
        return self.far_end[0] == self.interface or ip_address(self.interface).is_loopback

    def may_follow(self, host: str) -> bool:
        """For a host that the far end names. One on the internet cannot send us into our own network."""
        try:
            named, far_end = ip_address(host), ip_address(self.far_end[0])
        except ValueError:
            return False
        if reach.is_barred(host):
            raise Outage(f"{self.name} pointed the call at {host}, but {reach.REFUSED}.", "rejected")
        if named.version != far_end.version or named.is_multicast or named.is_unspecified:
            return False
        if far_end.is_global:
            return reach.may_reach(host, host, [reach.ANY_PUBLIC])
        return _is_this_hosts(host) if far_end.is_loopback else not named.is_loopback


def _is_this_hosts(address: str) -> bool:
    with suppress(OSError), udp_socket(address) as probe:
        probe.bind((address, 0))
        return True
    return False


def udp_socket(address: str) -> socket.socket:
    """One of the same family as `address`."""
    return socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM)


async def route_to(address: SipAddress, name: str, advertised: str | None) -> Route:
    """The name is looked up once, so the address that is checked is the one that is used."""
    loop = asyncio.get_running_loop()
    try:
        found = await loop.getaddrinfo(address.host.strip("[]"), address.port, type=socket.SOCK_DGRAM)
        *_, place = min(found, key=lambda each: each[0] != socket.AF_INET)
        host = str(place[0])
        if reach.is_barred(host):
            raise Outage(outage.unreachable(name, reach.REFUSED).message, "setup")
        with udp_socket(host) as probe:
            probe.connect((host, address.port))  # this sends nothing, and has the system choose the interface
            interface = probe.getsockname()[0]
            host = probe.getpeername()[0]
    except (OSError, UnicodeError) as error:
        raise outage.unreachable(name, getattr(error, "strerror", None) or error) from None
    return Route(name, (host, address.port), interface, advertised or interface)
