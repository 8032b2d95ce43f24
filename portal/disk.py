"""Writing files whole, and telling when a disk is full."""

import errno
import os
import sqlite3
import tempfile
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# SQLite calls only some of a full disk's failures that. The others are failures to write or to grow a file.
SQLITE_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_SHMOPEN")
POSTGRESQL_DISK_FULL = "53100"
PROBE_BYTES = 256 * 1024


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """The file holds all of `data` or what it held before, whatever becomes of the disk or this process."""
    unfinished = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        unfinished.touch(mode=mode)
        unfinished.write_bytes(data)
        flush(unfinished)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Some file systems say only now that they have no room."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def can_write_in(folder: Path) -> bool:
    """By trying, which also finds a quota or a read-only disk. A folder that is yet to be made goes by its parent."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.exists(each))
    try:
        with tempfile.TemporaryFile(dir=nearest) as file:
            file.write(bytes(PROBE_BYTES))
    except OSError:
        return False
    return True


def is_full(error: BaseException | None) -> bool:
    """Whether this error, or one that led to it, came of a disk with no room."""
    if error is None:
        return False
    return (
        (isinstance(error, OSError) and error.errno in NO_ROOM)
        or (isinstance(error, sqlite3.Error) and getattr(error, "sqlite_errorname", "") in SQLITE_NO_ROOM)
        or getattr(error, "sqlstate", "") == POSTGRESQL_DISK_FULL
        or is_full(error.__cause__ or error.__context__)
    )
