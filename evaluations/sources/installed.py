"""Sources from other packages, held so that a fault in one of them costs no other call."""

import logging
from dataclasses import replace
from typing import Any

from evaluations.core.call import CallRecord
from evaluations.core.plugins import Registry
from evaluations.sources.source import Source
from scenarios_app.spec.base import BadInput

logger = logging.getLogger(__name__)
LONGEST_NAME = 40  # that a call's `source` can hold


def guarded_sources(registry: Registry[Source]) -> dict[str, Source]:
    sources = {}
    for name in registry:
        if name in registry.ours:
            continue
        if not isinstance(registry[name], Source):
            logger.error('The plug-in "%s" is left out, because its entry point does not name a Source.', name)
        elif len(name) > LONGEST_NAME:
            logger.error('The plug-in "%s" is left out, because its name is over %d characters.', name, LONGEST_NAME)
        else:
            sources[name] = _guarded(name, registry[name])
    return sources


def _guarded(name: str, source: Source) -> Source:
    def recognises(document: Any) -> bool:
        try:
            return source.recognises(document)
        except Exception:  # it is shown every other format too, and one that it trips over is not its own
            return False

    def read(document: Any) -> CallRecord:
        try:
            return source.read(document).model_copy(update={"source": name})
        except BadInput:
            raise
        except Exception as error:
            # The error's own text is left out, since it can quote the call before that has been masked.
            raise BadInput(f'The plug-in "{name}" failed on this call, with {type(error).__name__}.') from error

    return replace(source, recognises=recognises, read=read)
