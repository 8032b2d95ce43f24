"""Contract tests against the real services. A test asks `given` for its key before it does anything else."""

import pytest

from tests.settings import developers_environment


@pytest.fixture
def given():
    """An environment variable's value, or else the default. With neither, the test is skipped."""

    def value(name, default=None):
        found = developers_environment.get(name, "").strip() or default
        if found is None:
            pytest.skip(f"{name} is not set.")
        return found

    return value


@pytest.fixture(autouse=True)
def _quick_retries():
    """This takes the place of the other tests' fixture, since a real service is owed the usual waits."""


@pytest.fixture
def anthropic_key(given, monkeypatch):
    """With the key comes Anthropic's address, which the tests' settings point at nothing."""
    key = given("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", given("ANTHROPIC_BASE_URL", "https://api.anthropic.com"))
    return key
