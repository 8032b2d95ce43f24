from scenarios_app.spec.pairing import pair

__all__ = ["pair"]
