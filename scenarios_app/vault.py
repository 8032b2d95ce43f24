"""Write-only secrets. Each is bound to who may receive it, so a changed address never gets the old one."""

import base64

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from scenarios_app.models import Credential, TeamOwned
from scenarios_app.spec.base import BadInput

LONGEST_SECRET = 8000


def _cipher() -> MultiFernet:
    secrets = [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    keys = (salted_hmac("voiceproof.vault", "", secret, algorithm="sha256").digest() for secret in secrets)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(key)) for key in keys])


def _holder(owner: TeamOwned) -> str:
    return f"{owner._meta.model_name}:{owner.pk}"


def _held_by(owner: TeamOwned) -> QuerySet[Credential]:
    return Credential.objects.filter(holder=_holder(owner))


def checked(secret: str) -> str:
    secret = secret.strip()
    if not (secret.isascii() and secret.isprintable() and len(secret) <= LONGEST_SECRET):
        raise BadInput("A key is one line of plain characters. Copy it again.")
    return secret


def store(owner: TeamOwned, audience: str, secret: str) -> None:
    values = {"team_id": owner.team_id, "sealed": _cipher().encrypt(checked(secret).encode()).decode()}
    Credential.objects.update_or_create(holder=_holder(owner), audience=audience, defaults=values)


def forget(owner: TeamOwned, audience: str) -> None:
    _held_by(owner).filter(audience=audience).delete()


def audiences(owner: TeamOwned) -> list[str]:
    return list(_held_by(owner).values_list("audience", flat=True))


def reveal(owner: TeamOwned, wanted: list[str]) -> dict[str, str]:
    """For workers only: the secrets by audience."""
    try:
        found = _held_by(owner).filter(audience__in=wanted)
        return {each.audience: _cipher().decrypt(each.sealed).decode() for each in found}
    except InvalidToken:
        raise BadInput(
            f"The key of {owner} was saved under another VOICEPROOF_SECRET_KEY. Restore that, or enter the key again."
        ) from None
