"""The hosted platforms, which are known by their connectors."""

from typing import NamedTuple

from evaluations.connectors.catalogue import CONNECTORS, find_connector
from evaluations.connectors.hosted.client import PlatformClient
from evaluations.connectors.hosted.connector import HostedConnector
from scenarios_app.spec.base import BadInput


class Platform(NamedTuple):
    """`connectors` are by their names, with one for text first."""

    client_class: type[PlatformClient]
    usual_address: str
    connectors: dict[str, type[HostedConnector]]

    @property
    def label(self) -> str:
        return self.client_class.label


def hosted_connector(name: str) -> type[HostedConnector] | None:
    connector = find_connector(name)
    return connector if connector and issubclass(connector, HostedConnector) else None


def platforms() -> dict[str, Platform]:
    hosted = {name: connector for name in CONNECTORS if (connector := hosted_connector(name))}
    found: dict[str, Platform] = {}
    for name, connector in sorted(hosted.items(), key=lambda named: named[1].has_voice):
        platform = Platform(connector.client_class, connector.settings_class.usual_address, {})
        found.setdefault(connector.client_class.name, platform).connectors[name] = connector
    return dict(sorted(found.items()))


def require_platform(name: str) -> Platform:
    if not (platform := platforms().get(name)):
        raise BadInput(f'The plug-in for the platform "{name}" is not installed.')
    return platform
