"""Who can send webhooks, and whether a delivery is theirs."""

from collections.abc import Mapping

from evaluations.sources.catalogue import source_named
from evaluations.sources.shared.signatures import as_bytes
from evaluations.sources.source import Posted, Webhook
from scenarios_app.spec.base import BadInput, Row, parse


def webhook_of(vendor: str) -> Webhook:
    source = source_named(vendor)
    if not (source and source.webhook):
        raise BadInput(f'The plug-in "{vendor[:100]}" is not installed, cannot be loaded, or has no webhook.')
    return source.webhook


def verify(vendor: str, settings: Row, secret: str, headers: Mapping[str, str], body: bytes, now: float) -> str | None:
    """None when the delivery is genuine, and otherwise why not. BadInput says that we are in no state to tell."""
    webhook = webhook_of(vendor)
    if not secret:
        raise BadInput("This webhook has no usable secret. An admin must enter it.")
    posted = Posted(
        headers={name.lower(): value.strip() for name, value in headers.items()},
        body=body,
        received_at=now,
        secret=as_bytes(secret),
        settings=parse(webhook.settings, settings, "This webhook's settings"),
    )
    try:
        refusal = webhook.refusal(posted)
    except Exception as error:  # a plug-in can raise anything, and the error's text could hold the secret
        raise BadInput(f"The signature could not be checked, because of {type(error).__name__}.") from error
    if refusal is None:
        return None
    # A plug-in that answers False or "" has not said that the delivery is genuine.
    return refusal if refusal and isinstance(refusal, str) else "The delivery was not shown to be genuine."
