"""The demo, from an installation that cannot see the checkout."""

import shutil
import subprocess
import sys
import urllib.request

import pytest

from tests.support.installation import ROOT, Installation

UV = shutil.which("uv", path=ROOT / ".tools/uv/bin") or shutil.which("uv")
RESULTS = "print(json.dumps([r.passed for r in Run.objects.filter(status='finished').order_by('pk')]))"


def uv(*arguments):
    subprocess.run([UV, "--quiet", *map(str, arguments)], check=True, cwd=ROOT)


def wheel(folder):
    uv("build", "--wheel", "--out-dir", folder)
    return next(folder.glob("*.whl"))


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


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_works_when_installed(tmp_path, source):
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "--output-file", tmp_path / "locked.txt")
    uv(
        "pip",
        "install",
        "--python",
        tmp_path / "env",
        "--constraint",
        tmp_path / "locked.txt",
        source(tmp_path),
    )
    installation = Installation(tmp_path, tmp_path / "env/bin/voiceproof")
    try:
        installation.portal()
        for path, word in [("/login/", b"Voiceproof"), ("/static/voiceproof/portal.css", b"vp-card")]:
            assert word in urllib.request.urlopen(installation.url + path).read()
        installation.wait_until_idle()
        assert installation.python(RESULTS)[:3] == [100, 80, 20]
        without_the_extra = installation.run("convert", installation.file("call.wav", b"RIFF"))
        assert (without_the_extra.returncode, "speech extra" in without_the_extra.stderr) == (2, True)
    finally:
        installation.close()
