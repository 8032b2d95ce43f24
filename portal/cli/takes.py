"""The recordings that scenario files name."""

from pathlib import Path

from evaluations.authoring import takes
from evaluations.models import Take
from scenarios_app.models import ScenarioVersion
from scenarios_app.spec.base import BadInput


def store_takes(version: ScenarioVersion, folder: Path) -> list[Take]:
    caller, stored = version.spec.input, []
    for named in caller.takes:
        path = folder / named.audio
        try:
            with path.open("rb") as file:
                data = file.read(takes.TAKE_LIMIT + 1)
            line = caller.played_turns[named.turn - 1].say or ""
            stored.append(takes.add(version, line, named.speaker, path.name, data)[0])
        except OSError as error:
            raise BadInput(f"The recording cannot be read: {error.strerror}. Check the path.", str(path)) from None
        except BadInput as error:
            raise BadInput(error.problems, str(path)) from None
    return stored
