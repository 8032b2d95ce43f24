"""Adding to the audit trail."""

import logging
from datetime import timedelta
from typing import Any

from django.utils import timezone

from scenarios_app.models import AuditEntry

logger = logging.getLogger(__name__)
Kind = AuditEntry.Kind
ONE_VISIT = timedelta(minutes=10)


def record(kind: str, who: str, action: str, detail: str = "", *, once: bool = False, **facts: Any) -> None:
    """With `once`, repeats within a few minutes are left out: a player asks for one recording many times."""
    who, action, detail = (text.replace("\0", " ") for text in (who, action, detail))
    entry = {"kind": kind, "who": who[:200], "action": action[:300], "detail": detail[:1000], **facts}
    if not (once and AuditEntry.objects.filter(at__gt=timezone.now() - ONE_VISIT, **entry).exists()):
        AuditEntry.objects.create(**entry)
        logger.info("%s: %s", who, action, extra={"kind": kind, "team": str(facts.get("team") or "")})
