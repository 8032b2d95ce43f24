"""Reading a platform's reply, where one of the wrong shape is the platform's fault."""

from typing import Any, TypeVar

from pydantic import BaseModel

from evaluations.net import outage
from scenarios_app.spec.base import BadInput, parse

Reply = TypeVar("Reply", bound=BaseModel)


def understood(platform: str, model: type[Reply], reply: Any) -> Reply:
    try:
        return parse(model, reply)
    except BadInput as error:
        raise outage.unreadable(platform, error) from None
