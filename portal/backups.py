"""A backup is a folder: the database as its own tools dump it, and every recording that a row names."""

import errno
import os
import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection

from evaluations.models import Recording, Take
from portal import disk
from scenarios_app.spec.base import BadInput

DUMPS = {"sqlite": "database.sqlite3", "postgresql": "database.pgdump"}
AUDIO = "audio"
WHOLE = "complete"  # written last
SQLITE_SHARED_BYTES = 32_768


def back_up(folder: Path) -> tuple[int, int]:
    """The portal can keep running. Returns how many recordings were copied, and how many were missing."""
    if folder.exists() and any(folder.iterdir()):
        raise BadInput("This folder is not empty. Name a new one.", str(folder))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return _fill(folder)
    except BaseException:
        # Half a backup is of no use, takes room, and would keep the folder from being used again.
        shutil.rmtree(folder / AUDIO, ignore_errors=True)
        for file in folder.glob("database.*"):
            file.unlink()
        raise


def _fill(folder: Path) -> tuple[int, int]:
    dump = folder / DUMPS[connection.vendor]
    if connection.vendor == "sqlite":
        _dump_sqlite(dump)
    else:
        _postgres("pg_dump", "--format=custom", "--compress=1", f"--file={dump}")
    disk.flush(dump)
    # After the dump, since a file is written before its row.
    copied = [_copy_out(name, folder / AUDIO / name) for name in _file_names()]
    (folder / WHOLE).touch()
    return sum(copied), copied.count(False)


def connect_despite_a_full_disk() -> None:
    """Even to read, SQLite makes a file that it shares with other connections. Alone, it can do without one."""
    if connection.vendor != "sqlite":
        return
    shared = Path(f"{connection.settings_dict['NAME']}-shm")
    is_made = shared.exists() and shared.stat().st_size >= SQLITE_SHARED_BYTES
    if not (is_made or disk.can_write_in(shared.parent)):
        options = connection.settings_dict["OPTIONS"]
        options["init_command"] = f"PRAGMA locking_mode=EXCLUSIVE; {options['init_command']}"


def _dump_sqlite(dump: Path) -> None:
    """With no deleted text. A search index keeps deleted words until it is merged, and a file until it is copied."""
    unmerged = dump.with_suffix(".unmerged")
    connection.cursor().execute("VACUUM INTO %s", [str(unmerged)])
    with closing(sqlite3.connect(unmerged, isolation_level=None)) as copy:
        copy.execute("PRAGMA journal_mode=OFF")
        indexes = copy.execute("SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5%'")
        for (index,) in indexes.fetchall():
            copy.execute(f"INSERT INTO {index}({index}) VALUES ('optimize')")
        copy.execute("VACUUM INTO ?", [str(dump)])
    unmerged.unlink()


def restore(folder: Path) -> int:
    """Into an empty database only. Returns how many recordings were put back."""
    if not (folder / WHOLE).exists():
        raise BadInput("This is not a whole backup. Name a folder that `voiceproof backup` finished.", str(folder))
    if not (dump := folder / DUMPS[connection.vendor]).exists():
        raise BadInput("This backup is of the other kind of database. Set DATABASE_URL as it was then.", str(folder))
    if connection.introspection.table_names():
        raise BadInput("The database is not empty. Restore into a new one: set DATABASE_URL or VOICEPROOF_HOME.")
    files = {path.relative_to(folder / AUDIO).as_posix(): path for path in (folder / AUDIO).rglob("*.*")}
    for name, path in files.items():
        _copy_in(path, name)
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(f"{dump.absolute().as_uri()}?immutable=1", uri=True)) as source:
            source.backup(connection.connection)
        connection.close()
    else:
        _postgres("pg_restore", "--no-owner", "--no-privileges", "--single-transaction", str(dump))
    return len(files)


def _file_names() -> Iterator[str]:
    for model in (Recording, Take):
        yield from model.objects.exclude(file="").values_list("file", flat=True).iterator()


def _copy_in(source: Path, name: str) -> None:
    """A file that is already there may be the part of one that an earlier try left."""
    if default_storage.exists(name):
        if default_storage.size(name) == source.stat().st_size:
            return
        default_storage.delete(name)
    try:
        with source.open("rb") as file:
            default_storage.save(name, File(file))
    except OSError:
        default_storage.delete(name)
        raise


def _copy_out(name: str, target: Path) -> bool:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        with default_storage.open(name) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    except FileNotFoundError:
        return False
    disk.flush(target)
    return True


def _postgres(program: str, *arguments: str) -> None:
    from psycopg.conninfo import make_conninfo

    if not shutil.which(program):
        raise BadInput(f"{program} is not on the PATH. Install PostgreSQL's client, no older than the server.")
    settings = connection.settings_dict
    place = {"dbname": settings["NAME"], **{name.lower(): settings[name] for name in ("HOST", "PORT", "USER")}}
    address = make_conninfo(**{name: value for name, value in (place | settings["OPTIONS"]).items() if value})
    # Anyone on this host can read a command's arguments.
    secret = {"PGPASSWORD": settings["PASSWORD"]} if settings["PASSWORD"] else {}
    command = [program, "--no-password", f"--dbname={address}", *arguments]
    done = subprocess.run(command, env={**os.environ, **secret}, capture_output=True, text=True)
    if done.returncode and os.strerror(errno.ENOSPC) in done.stderr:
        raise OSError(errno.ENOSPC, f"{program} found no space left")
    if done.returncode:
        raise BadInput(f"{program} failed: {done.stderr.strip()}")
