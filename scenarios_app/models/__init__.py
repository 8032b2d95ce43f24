from scenarios_app.models.credentials import Credential
from scenarios_app.models.documents import Document, Version
from scenarios_app.models.scenarios import Backend, BackendVersion, Scenario, ScenarioVersion, Suite, Tag
from scenarios_app.models.teams import Membership, Role, Team, TeamOwned
from scenarios_app.models.tokens import ApiToken

__all__ = [
    "ApiToken",
    "Backend",
    "BackendVersion",
    "Credential",
    "Document",
    "Membership",
    "Role",
    "Scenario",
    "ScenarioVersion",
    "Suite",
    "Tag",
    "Team",
    "TeamOwned",
    "Version",
]
