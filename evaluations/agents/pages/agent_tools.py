"""An agent's Tools tab."""

import hashlib
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from evaluations.agents.tools import SeenTools, confirm, confirmed_tools, seen_tools
from evaluations.facts.tools import guess_in_any_language
from evaluations.models import Agent, AgentTool
from evaluations.pages.shared import agent_page
from scenarios_app.admin.stale_forms import MergingForm, one_save_at_a_time
from scenarios_app.models import Role
from scenarios_app.spec.tools import LONGEST_THING, ToolPurpose
from scenarios_app.spec.wording import count
from scenarios_app.teams import TeamRequest

MOST_LISTED = 250
EFFECTS = [
    ("", "Not known"),
    ("reads", "Only reads"),
    ("creates", "Creates or books"),
    ("changes", "Changes"),
    ("cancels", "Cancels or deletes"),
    ("pays", "Pays or refunds"),
    ("sends", "Sends"),
]


class ToolsForm(MergingForm, forms.Form):
    """Two fields for each tool, which hold our guess until someone confirms or corrects it."""

    def __init__(self, agent: Agent, seen: SeenTools, data: Any) -> None:
        super().__init__(data)
        self.counts, self.confirmed = seen.counts, confirmed_tools(agent)
        # New calls can push a tool off the list while its page is open.
        self.on_the_page = data.getlist("tool") if data else []
        commonest = sorted(seen.counts, key=lambda name: (-seen.counts[name], name))
        names = [name for name in dict.fromkeys([*self.on_the_page, *commonest]) if AgentTool.can_be_named(name)]
        self.keys = {name: _key_of(name) for name in [*names[:MOST_LISTED], *self.confirmed]}
        for name, key in self.keys.items():
            effect, thing = self._shown(name)
            self.fields[f"{key}-effect"] = forms.ChoiceField(
                label=f"What {name} does", choices=EFFECTS, required=False, initial=effect
            )
            self.fields[f"{key}-thing"] = forms.CharField(
                label=f"What {name} acts on", max_length=LONGEST_THING, required=False, initial=thing
            )
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = field.label

    def _shown(self, name: str) -> tuple[str, str]:
        if purpose := self.confirmed.get(name):
            return purpose.effect, purpose.thing
        guessed = guess_in_any_language(name)
        return "reads" if guessed.writes is False else guessed.effect or "", guessed.thing[:LONGEST_THING]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "calls": self.counts[name],
                "is_confirmed": name in self.confirmed,
                "effect": self[f"{key}-effect"],
                "thing": self[f"{key}-thing"],
            }
            for name, key in self.keys.items()
        ]

    def clean(self) -> None:
        for name, key in self.keys.items():
            is_new = name in self.on_the_page and name not in self.confirmed
            is_meant = name == self.data.get("confirm") or f"{key}-thing" in self.changed_data
            if is_new and is_meant and self.cleaned_data.get(f"{key}-effect") == "":
                self.add_error(f"{key}-effect", "Choose what this tool does.")

    def changes(self) -> dict[str, ToolPurpose | None]:
        """Correcting a guess confirms it too."""
        changes = {}
        for name in self.keys.keys() & set(self.on_the_page):
            effect, thing = (self.cleaned_data[f"{self.keys[name]}-{part}"] for part in ("effect", "thing"))
            purpose = ToolPurpose(effect=effect, thing=thing) if effect else None
            is_meant = "confirm_all" in self.data or name == self.data.get("confirm")
            if (is_meant or (effect, thing) != self._shown(name)) and purpose != self.confirmed.get(name):
                changes[name] = purpose
        return changes


def _key_of(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def tools(request: TeamRequest, pk: int) -> HttpResponse:
    agent = get_object_or_404(Agent, team=request.team, pk=pk)
    if request.method == "POST" and request.role < Role.AUTHOR:
        raise PermissionDenied
    seen = seen_tools(agent)
    with one_save_at_a_time(request, Agent, pk):
        form = ToolsForm(agent, seen, request.POST or None)
        if form.is_valid():
            confirm(agent, changes := form.changes())
            messages.success(request, f"Saved {count(len(changes), 'tool')}." if changes else "Nothing had changed.")
            return redirect(f"{request.path}?saved=1")
    rows = form.rows()
    return agent_page(
        request,
        "tools",
        agent,
        form=form,
        rows=rows,
        calls_read=seen.calls,
        has_guesses=any(row["effect"].value() and not row["is_confirmed"] for row in rows),
        offers_regrade="saved" in request.GET and seen.calls and agent.entries.exists(),
    )
