"""`python -m tests.stored NAME` keeps what this release stores as NAME.tar.xz, for later releases to open."""

import shutil
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.stored import filling
from tests.support.calls import scenario_file
from tests.support.hosted import AGENT_ID
from tests.support.installation import Installation
from tests.support.retell import Retell
from tests.support.scoring import judge_answers
from tests.support.services import Service, http_agent


def fill(here):
    platform = Retell()
    platform.add_call("pulled", datetime.now(UTC) - timedelta(minutes=5))
    given = (Service(http_agent()).url, platform.url, platform.key, AGENT_ID, scenario_file(backend="restaurant"))
    here.python(filling.CALLS_AND_REVIEWS)
    here.python(f"AGENT, PLATFORM, KEY, AGENT_ID, SCENARIO = {given!r}{filling.AGENTS_AND_RUNS}")
    if empty := set(here.python(filling.EMPTY_TABLES)) - filling.MAY_BE_EMPTY:
        sys.exit(f"The archive would have no {', '.join(sorted(empty))}. Add some in tests/stored/filling.py.")


def main(name):
    judge = Service(judge_answers())
    variables = {
        "VOICEPROOF_SECRET_KEY": filling.SECRET_KEY,
        "ANTHROPIC_BASE_URL": judge.url,
        "ANTHROPIC_API_KEY": "none",
    }
    with tempfile.TemporaryDirectory() as folder, closing(Installation(folder, **variables)) as here:
        demo = here.portal("demo", "--days", 2)
        here.wait_until_idle()
        demo.terminate()
        demo.wait()
        fill(here)
        here.run("backup", "backup")
        shutil.make_archive(str(Path(__file__).with_name(name)), "xztar", Path(folder, "backup"))


if __name__ == "__main__":
    main(sys.argv[1])
