"""Checks, connectors and sources by name: ours from a table, and other people's by entry point."""

import logging
from collections.abc import Iterator, Mapping
from functools import cached_property
from pkgutil import resolve_name
from typing import Generic, TypeVar

from scenarios_app.spec.base import BadInput

logger = logging.getLogger(__name__)
Plugin = TypeVar("Plugin")


class Registry(Mapping[str, Plugin], Generic[Plugin]):
    """`ours` gives each name a place like "package.module:Class". An entry point cannot take one of those names.

    A plug-in is imported when it is first asked for, so that a new one slows the start of no command. Going through
    all of them leaves out any that cannot be loaded, since one broken package must not take every page down.
    """

    def __init__(self, group: str, ours: Mapping[str, str]) -> None:
        self.group, self.ours = group, ours
        self._loaded: dict[str, Plugin] = {}

    def __getitem__(self, name: str) -> Plugin:
        if name not in self._loaded:
            self._loaded[name] = resolve_name(self.ours[name]) if name in self.ours else self._load_installed(name)
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self.ours or name in self._installed

    def __iter__(self) -> Iterator[str]:
        yield from self.ours
        yield from self._usable

    def __len__(self) -> int:
        return len(self.ours) + len(self._usable)

    def _load_installed(self, name: str) -> Plugin:
        place = self._installed[name]
        try:
            return resolve_name(place)
        except Exception as error:  # importing another package can raise anything
            raise BadInput(f'The plug-in "{name}" ({place}) could not be loaded: {error!r}.') from error

    @cached_property
    def _installed(self) -> dict[str, str]:
        from importlib.metadata import entry_points

        return {point.name: point.value for point in entry_points(group=self.group) if point.name not in self.ours}

    @cached_property
    def _usable(self) -> list[str]:
        names = []
        for name in sorted(self._installed):
            try:
                self[name]
            except BadInput as error:
                logger.error("%s", error)
            else:
                names.append(name)
        return names
