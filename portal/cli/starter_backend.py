from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput, suggestion
from scenarios_app.starters.catalogue import STARTERS


def starter_backend(name: str) -> Backend:
    """With no database, the starters are the only backends that are known by name."""
    if name not in STARTERS:
        raise BadInput(f'There is no backend "{name}". {suggestion(name, STARTERS)} For your own, give its file.')
    return STARTERS[name].backend
