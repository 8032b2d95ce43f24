"""Running a part in a process of its own."""

import json
import resource
import sys
from pkgutil import resolve_name

from click.testing import CliRunner

from evaluations.core.gate import FAILED, INCONCLUSIVE, PASSED
from portal import startup
from portal.cli.main import main
from tests.benchmarks.store import Figure, Sizes

MODULES = {
    "files": ("convert_agent", "convert_suite", "yaml_files"),
    "grading": ("python_api", "masking", "long_call", "criteria", "formulas", "unordered"),
    "stored": ("insights", "traces", "pulling", "erasing"),
}
PARTS = {part: module for module, parts in MODULES.items() for part in parts}
WARM_UP = Sizes(calls=20, turns=20, scenarios=2, rows=20)


def time_part(store, sizes, part):
    store.env |= {"VOICEPROOF_TOPIC_MODEL": "", "ANTHROPIC_API_KEY": ""}  # the default model, and no real judge
    code = f"from {__name__} import print_times; print_times({part!r}, {tuple(sizes)})"
    store.timed("manage", "shell", "--no-imports", "-v0", "-c", code)
    for name, seconds in json.loads(store.output.read_text()).items():
        yield f"CPU: {name}", Figure(seconds)


def print_times(part, sizes):
    steps = resolve_name(f"{__package__}.{PARTS[part]}:{part}")
    if PARTS[part] == "stored":
        startup.start()
    else:
        _times(steps(WARM_UP))  # or loading code and models would hide how the work grows
    json.dump(_times(steps(Sizes(*sizes))), sys.stdout)


def _times(steps):
    seconds = {}
    for name, step in steps:
        began = _cpu_seconds()
        step()
        seconds[name] = _cpu_seconds() - began
    return seconds


def _cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def command(*arguments):
    """A step that runs a command in this process."""

    def run():
        done = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert done.exit_code in (PASSED, FAILED, INCONCLUSIVE), done.stderr
        assert "Traceback" not in done.stderr, done.stderr

    return run
