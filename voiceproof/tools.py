"""Saying more of a backend class's method than its name and type hints do."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from evaluations.core.tool_effects import Effect
from evaluations.simulation.class_backend import SETTINGS

Method = TypeVar("Method", bound=Callable[..., Any])


def tool(
    *, effect: Effect | None = None, ends_call: Literal["hang_up", "transfer"] | None = None
) -> Callable[[Method], Method]:
    """`effect` is what the method does to the data. Without it, that is guessed from the method's name."""
    settings: dict[str, Any] = {"ends_call": ends_call}
    if effect or ends_call:
        settings["effect"] = None if effect == "reads" else effect

    def mark(method: Method) -> Method:
        setattr(method, SETTINGS, settings)
        return method

    return mark
