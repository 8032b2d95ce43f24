import json

import pytest

from evaluations.core.plugins import Registry
from scenarios_app.spec.base import BadInput


@pytest.fixture
def registry(tmp_path, monkeypatch):
    (folder := tmp_path / "theirs-1.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    points = "[test.plugins]\nread = json:loads\nwrite = os:system\nbroken = no_such_module:Thing\n"
    (folder / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    return Registry("test.plugins", {"write": "json:dumps"})


def test_an_entry_point_adds_a_name_but_takes_none_of_ours(registry):
    assert dict(registry) == {"write": json.dumps, "read": json.loads}
    assert registry.get("another") is None


def test_a_broken_plug_in_is_named_when_it_is_asked_for(registry):
    with pytest.raises(BadInput, match=r'"broken" \(no_such_module:Thing\) could not be loaded'):
        registry["broken"]
