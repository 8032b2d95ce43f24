"""A portal elsewhere, through its API."""

import os
import signal
import time
from typing import Any

import click
import httpx2

from evaluations.core.run_report import RunReport
from evaluations.net.outage import message_in
from evaluations.runs.request import RunRequest
from scenarios_app.spec.base import BadInput, parse

TOKEN = "VOICEPROOF_TOKEN"
LOOK_SECONDS = 1
RIDES_OUT_SECONDS = 120  # a restart of the portal in the middle of a run
UNTAKEN_SECONDS = 1800


class Unreachable(click.ClickException):
    """An outage says nothing about the agent, so it does not exit as a failure does."""

    exit_code = 3


class Portal:
    def __init__(self, url: str) -> None:
        token, self.url = os.environ.get(TOKEN, "").strip(), url.rstrip("/").removesuffix("/api/v1")
        if not (token and token.isascii() and token.isprintable()):
            raise BadInput(f"Set {TOKEN} to a token from the portal's API tokens page.", "--portal")
        if not self.url.startswith(("http://", "https://")):
            raise BadInput("Give a full address, like https://voiceproof.example.com", "--portal")
        self._client = httpx2.Client(headers={"Authorization": f"Bearer {token}"}, timeout=60)
        self._has_answered = False

    def play(self, asked: RunRequest) -> RunReport:
        """A CI job that is cancelled takes its run with it."""
        run = self._ask(
            "POST",
            "runs",
            content=asked.model_dump_json(exclude_unset=True),
            headers={"Content-Type": "application/json"},
        )["id"]
        click.echo(f"Run {run} is under way at {self.url}/evaluations/run/{run}/change/", err=True)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            progress, since = None, time.monotonic()
            while (now := self._ask("GET", f"runs/{run}"))["busy"]:
                if now["not_run"] != progress:
                    progress, since = now["not_run"], time.monotonic()
                if time.monotonic() - since > UNTAKEN_SECONDS:
                    self._ask("POST", f"runs/{run}/cancel")
                    raise Unreachable(
                        f"The run made no progress for {UNTAKEN_SECONDS // 60} minutes. Check the portal's workers."
                    )
                time.sleep(LOOK_SECONDS)
        except KeyboardInterrupt:
            self._ask("POST", f"runs/{run}/cancel")
        return self.report(run)

    def report(self, run: int) -> RunReport:
        summary, path = self._ask("GET", f"runs/{run}"), f"runs/{run}/results?limit=1000"
        results = (page := self._ask("GET", path))["items"]
        while page["next"]:
            results += (page := self._ask("GET", f"{path}&before={page['next']}"))["items"]
        order = {scenario["id"]: place for place, scenario in enumerate(summary["scenarios"])}
        results.sort(key=lambda result: (order.get(result["grade"]["scenario"], 0), result["trial"]))
        summary["run"]["url"] = f"{self.url}/evaluations/run/{run}/change/"
        return parse(RunReport, {**summary, "calls": [result["grade"] for result in results]}, self.url)

    def _ask(self, method: str, path: str, **options: Any) -> Any:
        """Only reading is tried again: a second POST could start a second run."""
        deadline = time.monotonic()
        if method == "GET" and self._has_answered:
            deadline += RIDES_OUT_SECONDS
        while True:
            try:
                response = self._client.request(method, f"{self.url}/api/v1/{path}", **options)
                if response.status_code < 500 and response.status_code != 429:
                    return self._answer(response)
                trouble = f"It answered {response.status_code}."
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                trouble = f"{str(error).rstrip('.') or type(error).__name__}."
            if time.monotonic() >= deadline:
                raise Unreachable(f"The portal at {self.url} cannot be reached. {trouble}")
            time.sleep(LOOK_SECONDS)

    def _answer(self, response: httpx2.Response) -> Any:
        try:
            body = response.json()
        except ValueError:
            raise BadInput(
                f"This answered {response.status_code}, and not as Voiceproof's API does. Check the address.", self.url
            ) from None
        if not response.is_success:
            mend = {401: f"The token was refused. Check {TOKEN}.", 404: "The team has no such run."}
            raise BadInput(mend.get(response.status_code) or message_in(body), self.url)
        self._has_answered = True
        return body
