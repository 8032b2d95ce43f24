"""Adding many rows at once."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from django.db import connection, transaction
from django.db.models import Field, Model


def insert_rows(new: Iterable[Model]) -> None:
    """As `bulk_create` does, for rows of one model that hold plain values and leave automatic ids to the database.

    With SQLite, `bulk_create` spends longer on preparing cells than the database does on storing them.
    """
    if not (rows := list(new)):
        return
    model = type(rows[0])
    if connection.vendor != "sqlite":
        model._default_manager.bulk_create(rows)
        return
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    cells = list(zip(*(_column(field, rows) for field in fields), strict=True))
    size = connection.ops.bulk_batch_size(fields, rows)
    ids = []
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        for first in range(0, len(cells), size):
            batch = cells[first : first + size]
            cursor.execute(_statement(model, fields, len(batch)), list(chain.from_iterable(batch)))
            ids += cursor.fetchall()
    for row, (pk,) in zip(rows, ids, strict=True):
        row.pk = pk
        row._state.adding, row._state.db = False, connection.alias


def _column(field: "Field[Any, Any]", rows: Sequence[Model]) -> list[Any]:
    """Most columns hold the same few values in every row, so each value is prepared once."""
    values = [field.pre_save(row, True) for row in rows]
    database = transaction.get_connection()  # `connection` is a proxy, and each use of it is a look-up
    prepared = {value: field.get_db_prep_save(value, database) for value in set(values)}
    return [prepared[value] for value in values]


def _statement(model: type[Model], fields: Sequence["Field[Any, Any]"], count_of_rows: int) -> str:
    quoted = connection.ops.quote_name
    table, pk = quoted(model._meta.db_table), quoted(str(model._meta.pk.column))
    columns = ", ".join([quoted(str(field.column)) for field in fields])
    row = "({})".format(", ".join(["%s"] * len(fields)))
    return f"INSERT INTO {table} ({columns}) VALUES {', '.join([row] * count_of_rows)} RETURNING {pk}"
