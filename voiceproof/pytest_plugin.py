"""pytest loads this in every project that has Voiceproof installed. Until an agent is named, it only adds options."""

import pytest

FILES = ["*.scenario.*", "*.scenarios.*", "scenarios/*"]
SETTINGS = {
    "agent": "The agent that scenario files are played against: module:function, or an agent file.",
    "backend": "A starter's name or a backend file, for the scenarios that name it or name none.",
    "scorecard": "A scorecard file to score each trial with.",
    "repeats": "Trials of each scenario; by default its own.",
    "concurrency": "The most trials at once.",
    "min_pass_rate": "A scenario passes at this rate, like 0.9 or 90%%. By default every trial must pass.",
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("voiceproof", "Voiceproof scenarios")
    for name, text in SETTINGS.items():
        group.addoption(f"--voiceproof-{name.replace('_', '-')}", metavar=name.upper(), help=text)
        parser.addini(f"voiceproof_{name}", text.replace("%%", "%"))
    parser.addini("voiceproof_files", "Patterns of the scenario files to collect.", type="args", default=FILES)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("voiceproof_agent") or config.getini("voiceproof_agent"):
        from voiceproof.pytest_scenarios import ScenarioCollection

        config.addinivalue_line("markers", "voiceproof: a scenario that Voiceproof plays against the agent")
        config.pluginmanager.register(ScenarioCollection(config), "voiceproof-scenarios")
