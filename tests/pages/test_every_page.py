"""What all pages have in common."""

import re
from pathlib import Path

from evaluations.models import Agent, Topic
from scenarios_app.admin.base import url_of

TEMPLATES = Path(__file__).parents[2] / "templates"
MARKED = re.compile(r'<a href="([^"]+)" class="[^"]* active\b')


def test_the_sidebar_marks_one_entry_which_is_where_the_breadcrumbs_begin(team, member):
    topic = Topic.objects.create(team=team, agent=Agent.objects.create(team=team, name="Line"))
    entries = {
        "/": "/",
        "/evaluations/call/trends/breakdown/": "/",
        "/evaluations/call/erase/": "/evaluations/call/",
        "/evaluations/channel/add/": "/evaluations/alert/",
        "/scenarios_app/suite/add/": "/scenarios_app/suite/",
        url_of(topic): "/evaluations/insight/",
    }
    admin = member("admin")
    for path, entry in entries.items():
        assert MARKED.findall(admin.get(path).text) == [entry], path


def test_the_result_of_every_try_goes_when_its_settings_change():
    """A button that posts a form and stays on the page is a try, which `tries.js` looks after."""
    templates = [path.read_text() for path in TEMPLATES.rglob("*.html")]
    tries = [(tag, text) for text in templates for tag in re.findall(r"<[^<]*hx-post[^>]*>", text)]
    assert tries
    assert [tag for tag, text in tries if "data-try" not in tag or "tries.js" not in text] == []
