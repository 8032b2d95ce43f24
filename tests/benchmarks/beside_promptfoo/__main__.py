"""Time Voiceproof and promptfoo on the same work, each as a whole command that stores its results.

promptfoo contacts its makers even with telemetry off, so both run in a network namespace that has only loopback.
That needs Linux, `unshare` and `ip`.
"""

import json
import os
import re
import subprocess
import sys
import time

import click
import psutil

from tests.benchmarks.beside_promptfoo import work
from tests.benchmarks.beside_promptfoo.model_api import ModelApi
from tests.benchmarks.store import new_store

ISOLATE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
SWITCHED_OFF = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "DEBUG_LOG", "ADAPTIVE_SCHEDULER")


def has_only_loopback():
    return {name for name, state in psutil.net_if_stats().items() if state.isup} == {"lo"}


def time_promptfoo(program, store, job):
    config = store.file(f"{job.name}-promptfoo.json", job.promptfoo)
    command = [program, "eval", "--config", config, "--no-cache", "--no-table", "--no-progress-bar"]
    command += ["--max-concurrency", str(job.at_once)] if job.at_once else []
    began = time.perf_counter()
    done = subprocess.run(command, env=store.env, cwd=store.folder, capture_output=True, text=True)
    seconds = time.perf_counter() - began
    passed = re.search(r"([\d,]+) passed", done.stdout)
    assert passed, done.stdout + done.stderr
    return seconds, int(passed[1].replace(",", ""))


def time_voiceproof(store, job):
    arguments = [
        store.file(f"{job.name}-{place}.json", each) if isinstance(each, list | dict) else each
        for place, each in enumerate(job.voiceproof)
    ]
    arguments += ["--concurrency", job.at_once] if job.at_once else []
    return store.timed(*arguments, "--json").seconds, json.loads(store.output.read_text())["passed"]


@click.command()
@click.argument("promptfoo", type=click.Path(exists=True, dir_okay=False, resolve_path=True))
@click.option("--only", multiple=True, type=click.Choice(list(work.JOBS)))
def main(promptfoo, only):
    """PROMPTFOO is the path of its executable."""
    if not has_only_loopback():
        os.execvp(ISOLATE[0], [*ISOLATE, sys.executable, "-m", __package__, *sys.argv[1:]])
    api = ModelApi()
    variables = {f"PROMPTFOO_DISABLE_{name}": "1" for name in SWITCHED_OFF}
    with new_store(False, ANTHROPIC_BASE_URL=api.url, ANTHROPIC_API_KEY="none", **variables) as store:
        store.env["PROMPTFOO_CONFIG_DIR"] = str(store.folder / "promptfoo")
        first_use = work.calls("first-use", 10, work.RUBRICS)  # each makes its database
        time_promptfoo(promptfoo, store, first_use)
        time_voiceproof(store, first_use)
        for name in only or work.JOBS:
            job = work.JOBS[name](name)
            api.delay = job.delay
            theirs, passed_theirs = time_promptfoo(promptfoo, store, job)
            ours, passed_ours = time_voiceproof(store, job)
            assert passed_ours == passed_theirs == job.should_pass, (passed_ours, passed_theirs, job.should_pass)
            rates = f"Voiceproof {job.size / ours:,.0f} a second, promptfoo {job.size / theirs:,.1f}"
            click.echo(f"{name:<16}{rates}: {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
