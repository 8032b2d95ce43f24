"""Which model judges, calls and drafts for a team. Every request for a team's role is addressed from here."""

from dataclasses import replace
from functools import cached_property

from django.db import transaction

from evaluations.language_models.choice import CLAUDE, ROLES, ModelChoice, ModelRole, from_environment
from evaluations.models import LanguageModel
from scenarios_app import vault
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput

NOT_AN_ENDPOINT = (
    "{name} was not asked: the team's {role} is an endpoint, so only endpoints that are listed under Models are used."
)


class TeamModels:
    def __init__(self, team: Team) -> None:
        self._team = team

    @cached_property
    def listed(self) -> dict[str, LanguageModel]:
        return {row.model: row for row in LanguageModel.objects.filter(team=self._team)}

    def chosen(self, role: ModelRole) -> LanguageModel | None:
        """None leaves the role to the portal. A team that uses an endpoint gets Claude only by choosing it."""
        by_role = {its_role: row for row in self.listed.values() for its_role in row.roles}
        if "judge" not in by_role and self._team.judge_model in self.listed:
            by_role["judge"] = self.listed[self._team.judge_model]
        if role in by_role:
            return by_role[role]
        endpoints = [by_role[each] for each in ROLES if each in by_role and by_role[each].url]
        return endpoints[0] if endpoints and not from_environment(role).url else None

    def name(self, role: ModelRole) -> str:
        row = self.chosen(role)
        return row.model if row else self._portals(role).model

    def choice(self, role: ModelRole, name: str = "") -> ModelChoice:
        """The role's model, or another by its `name`, such as a rubric's.

        A name never leads to Anthropic while the role is played elsewhere.
        """
        row = self.chosen(role)
        usual = choice_of(row) if row else self._portals(role)
        if name in ("", usual.model):
            return usual
        listed = self.listed.get(name)
        if listed and (listed.url or usual.is_at_anthropic):
            return choice_of(listed)
        # Some servers answer to any name, and their verdicts would pass for another model's.
        if listed or (row and row.url):
            return ModelChoice(name, fault=NOT_AN_ENDPOINT.format(name=name, role=ROLES[role].lower()))
        return usual.named(name)

    def batch_reader(self, name: str) -> ModelChoice:
        """For collecting a batch that was sent for this model, though the team may have left Anthropic since."""
        row = self.listed.get(name)
        for choice in (row and choice_of(row), self.choice("judge"), from_environment("judge")):
            if choice and choice.is_at_anthropic:
                return choice.named(name)
        return ModelChoice(name, CLAUDE)

    def _portals(self, role: ModelRole) -> ModelChoice:
        return from_environment(role, self._team.judge_model if role == "judge" else "")


def choice_of(row: LanguageModel) -> ModelChoice:
    choice = ModelChoice(row.model, row.api, row.url)
    try:
        return replace(choice, key=vault.reveal(row, [row.audience]).get(row.audience, ""))
    except BadInput as error:
        return replace(choice, fault=str(error))


@transaction.atomic
def save(row: LanguageModel, key: str | None) -> None:
    """It takes its roles from the models that had them. An empty `key` keeps the stored one, and None removes it."""
    Team.objects.select_for_update(no_key=True).get(pk=row.team_id)
    others = LanguageModel.objects.filter(team=row.team_id).exclude(pk=row.pk)
    if others.filter(model__iexact=row.model).exists():
        raise BadInput("Your team already has a model of this name.")
    if row.roles:
        others.update(**{f"is_{role}": False for role in row.roles})
    row.save()
    for audience in vault.audiences(row):
        if key is None or audience != row.audience:
            vault.forget(row, audience)
    if key:
        vault.store(row, row.audience, key)


@transaction.atomic
def delete(row: LanguageModel) -> None:
    stored = LanguageModel.objects.select_for_update().filter(pk=row.pk).first()
    if stored and stored.roles:
        raise BadInput(f"{row} is in use. Give its roles to another model, or untick them, and then remove it.")
    for audience in vault.audiences(row):
        vault.forget(row, audience)
    row.delete()
