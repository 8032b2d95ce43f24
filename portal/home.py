"""The data folder, and the secret key that is kept in it when none is configured."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

from portal.disk import write_whole
from scenarios_app.spec.base import BadInput

SQLITE_FILE = "voiceproof.sqlite3"


def home_path() -> Path:
    return Path(os.environ.get("VOICEPROOF_HOME") or "~/.voiceproof").expanduser().absolute()


def home() -> Path:
    folder = home_path()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"The data folder cannot be made: {error.strerror}. Set VOICEPROOF_HOME.", str(folder)) from None
    return folder


def setup_lock() -> FileLock:
    """Several commands may make their first start at once."""
    return FileLock(home() / "setup.lock")


def stored_secret_key() -> str:
    path = home() / "secret-key"
    with setup_lock():
        if not (path.exists() and path.read_text().strip()):  # nothing can have been encrypted with an empty key
            write_whole(path, secrets.token_urlsafe(50).encode(), mode=0o600)
        return path.read_text().strip()
