from pathlib import Path

from evaluations.grading.scorecard import Scorecard
from scenarios_app.spec.base import parse
from scenarios_app.spec.files import read_json


def read_scorecard(path: Path) -> Scorecard:
    return parse(Scorecard, read_json(path), str(path))
