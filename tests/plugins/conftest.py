import pytest

from evaluations.checks.catalogue import KINDS


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Gives a registry entry points, as an installed package would."""

    def install(registry, **places):
        package = tmp_path / f"{registry.group}-1.dist-info"
        package.mkdir()
        points = "".join(f"{name} = {place}\n" for name, place in places.items())
        (package / "entry_points.txt").write_text(f"[{registry.group}]\n{points}")
        (package / "METADATA").write_text(f"Name: {registry.group}\nVersion: 1\n")
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(registry, "__dict__", vars(type(registry)(registry.group, registry.ours)))

    return install


@pytest.fixture
def checks(install):
    install(KINDS, brittle="tests.support.plugin_checks:Brittle", elaborate="tests.support.plugin_checks:Elaborate")
