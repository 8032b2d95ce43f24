"""The lines that docs/agents-in-code.md gives to an agent's developer."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]


def copy_our_folder(project):
    shutil.copytree(ROOT / "voiceproof/in_agent", project / "voiceproof/in_agent")


def lines_of(path):
    return [line.partition("#")[0].strip() for line in path.read_text().splitlines()]


def documented_lines(framework):
    """Those of its section's example that use Voiceproof."""
    section = (ROOT / "docs/agents-in-code.md").read_text().split(f"\n## {framework}\n")[1]
    example = section.split("```")[1]
    lines = [line.strip() for line in example.splitlines() if re.search("route_tools|send_call", line)]
    assert len(lines) == 3
    return lines
