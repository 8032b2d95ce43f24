"""Log lines, plain or as JSON, with no secret in them."""

import logging
import os
import re
import sys
from functools import cached_property
from urllib.parse import unquote, urlsplit

SHORTEST_SECRET = 8
_SECRET_VARIABLE = re.compile(r"KEY|SECRET|TOKEN|PASSWORD")
_IN_A_PATH = re.compile(r"(/api/v1/inbound/|/tools/|\bvp_)[\w:.-]{16,}")


class _Scrubbing(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = _IN_A_PATH.sub(r"\1[secret]", super().format(record))
        vault = sys.modules.get("scenarios_app.vault")  # it cannot be imported until Django is ready
        for secret in (*self._configured, *(vault.handled if vault else ())):
            line = line.replace(secret, "[secret]") if len(secret) >= SHORTEST_SECRET else line
        return line

    @cached_property
    def _configured(self) -> list[str]:
        named = [
            each for name, value in os.environ.items() if _SECRET_VARIABLE.search(name) for each in value.split(",")
        ]
        passwords = [urlsplit(os.environ.get(name, "")).password or "" for name in ("DATABASE_URL", "REDIS_URL")]
        return [*named, *passwords, *map(unquote, passwords)]


def formatter(style: str) -> logging.Formatter:
    if style != "json":
        return _Scrubbing("%(asctime)s %(levelname)s %(name)s: %(message)s")
    from pythonjsonlogger.core import RESERVED_ATTRS
    from pythonjsonlogger.json import JsonFormatter

    class ScrubbingJson(_Scrubbing, JsonFormatter):
        pass

    names = {"levelname": "level", "name": "logger"}
    return ScrubbingJson(
        ["levelname", "name", "process", "message"],
        rename_fields=names,
        reserved_attrs=[*RESERVED_ATTRS, "request"],
        timestamp="time",
    )
