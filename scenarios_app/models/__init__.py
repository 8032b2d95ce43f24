from scenarios_app.models.audit import AuditEntry
from scenarios_app.models.credentials import Credential
from scenarios_app.models.documents import Document, Version
from scenarios_app.models.identities import Identity
from scenarios_app.models.presses import Press
from scenarios_app.models.references import ReferenceDocument, ReferenceDocumentVersion
from scenarios_app.models.scenarios import Backend, BackendVersion, Scenario, ScenarioVersion, Suite, Tag
from scenarios_app.models.teams import Membership, Role, Team, TeamOwned
from scenarios_app.models.tokens import ApiToken, TokenRole

__all__ = [
    "ApiToken",
    "AuditEntry",
    "Backend",
    "BackendVersion",
    "Credential",
    "Document",
    "Identity",
    "Membership",
    "Press",
    "ReferenceDocument",
    "ReferenceDocumentVersion",
    "Role",
    "Scenario",
    "ScenarioVersion",
    "Suite",
    "Tag",
    "Team",
    "TeamOwned",
    "TokenRole",
    "Version",
]
