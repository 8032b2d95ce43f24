"""Adding to the audit trail."""

import logging
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from scenarios_app.models import AuditEntry

logger = logging.getLogger(__name__)
Kind = AuditEntry.Kind
ONE_VISIT = timedelta(minutes=10)


def record(
    kind: str, who: str, action: str, detail: str = "", *, once: bool = False, **facts: Any
) -> AuditEntry | None:
    """With `once`, repeats within a few minutes are left out: a player asks for one recording many times."""
    who, action, detail = (text.replace("\0", " ") for text in (who, action, detail))
    entry = {"kind": kind, "who": who[:200], "action": action[:300], "detail": detail[:1000], **facts}
    if once and AuditEntry.objects.filter(at__gt=timezone.now() - ONE_VISIT, **entry).exists():
        return None
    logger.info("%s: %s", who, action, extra={"kind": kind, "team": str(facts.get("team") or "")})
    return AuditEntry.objects.create(**entry)


@transaction.atomic
def record_access(request: Any, user: Any, action: str, detail: str = "", *, once: bool = False) -> None:
    """For the teams that the user is in at this moment, whichever they join or leave later."""
    if entry := record(Kind.SIGN_IN, user.username, action, detail, once=once, user=user, address=address_of(request)):
        entry.shown_to.set(user.memberships.values_list("team", flat=True))


def address_of(request: Any) -> str:
    return request.META.get("REMOTE_ADDR", "")[:64] if request else ""
