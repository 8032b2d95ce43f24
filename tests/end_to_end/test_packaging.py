"""The demo, from an installation that cannot see the checkout."""

import shutil
import subprocess
import sys
import urllib.request
from contextlib import closing

from tests.support.installation import ROOT, Installation

UV = shutil.which("uv", path=ROOT / ".tools/uv/bin") or shutil.which("uv")
RESULTS = "print(json.dumps([r.passed for r in Run.objects.filter(status='finished').order_by('pk')]))"
FROM_PYTHON = """
from importlib import metadata, resources
from voiceproof import grade, run
assert (resources.files("voiceproof") / "py.typed").is_file()
assert metadata.entry_points(group="pytest11")["voiceproof"].value == "voiceproof.pytest_plugin"
"""


def uv(*arguments):
    subprocess.run([UV, "--quiet", *map(str, arguments)], check=True, cwd=ROOT)


def git_url(folder):
    """A repository of the working tree, so that what is not yet committed is tested too."""
    git = [
        "git",
        f"--git-dir={folder}/repository",
        f"--work-tree={ROOT}",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
    ]
    subprocess.run(["git", "init", "--quiet", "--bare", folder / "repository"], check=True)
    for step in (["add", "--all"], ["commit", "--quiet", "--message=test"]):
        subprocess.run([*git, *step], check=True, cwd=ROOT)
    return f"git+file://{folder}/repository"


def installed(folder, source):
    uv("venv", "--python", sys.executable, folder / "env")
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "--output-file", folder / "locked.txt")
    uv("pip", "install", "--python", folder / "env", "--constraint", folder / "locked.txt", source)
    return closing(Installation(folder, folder / "env/bin/voiceproof"))


def test_the_demo_works_when_installed_from_a_repository(tmp_path):
    """That builds the wheel from what is committed, so it tries both."""
    with installed(tmp_path, git_url(tmp_path)) as installation:
        installation.portal()
        for path, word in [("/login/", b"Voiceproof"), ("/static/voiceproof/portal.css", b"vp-card")]:
            assert word in urllib.request.urlopen(installation.url + path).read()
        installation.wait_until_idle()
        assert installation.python(RESULTS)[:3] == [100, 80, 20]
        without_the_extra = installation.run("convert", installation.file("call.wav", b"RIFF"))
        assert (without_the_extra.returncode, "speech extra" in without_the_extra.stderr) == (2, True)
        from_python = subprocess.run([tmp_path / "env/bin/python", "-I", "-c", FROM_PYTHON], capture_output=True)
        assert (from_python.returncode, from_python.stderr) == (0, b"")
