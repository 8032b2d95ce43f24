"""What the importers share."""

from scenarios_app.spec.base import BadInput


class NotACall(BadInput):
    """A vendor's message that is in order, but is not a finished call. A webhook acknowledges it and stores nothing."""
