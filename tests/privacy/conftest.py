from tests.scoring.conftest import line  # noqa: F401
