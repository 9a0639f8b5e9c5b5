"""Upgrades a project file to the current format version, with its undo log.

Version 1 stored a model as a worker. Step 2 of the schema moves its rows to `model` and `prediction`, but not the undo
log's copies of them, so the log is converted here.
"""

import json
import sqlite3
from collections.abc import Mapping

from tcrowd_desktop.domain.comparison import assign_letters
from tcrowd_desktop.store import schema
from tcrowd_desktop.store.schema import DELETED, INSERTED, UPDATED

# Slots of `undo_row` in version 1: a worker's role is v1, and an answer's worker is v2.
_LOGGED_MODEL = "name = 'worker' AND v1 = 'model'"
_MODEL_IDS = f"SELECT id FROM worker WHERE role = 'model' UNION SELECT row FROM undo_row WHERE {_LOGGED_MODEL}"
_IS_MODEL_ROW = "v2 IN (SELECT id FROM temp.model_id)"


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Call inside a transaction, so that a failed upgrade leaves the file unchanged."""
    has_model_workers = version == 1 and connection.execute(_MODEL_IDS).fetchone() is not None
    if has_model_workers:
        connection.execute(f"CREATE TEMP TABLE model_id AS {_MODEL_IDS}")
        connection.execute(
            """CREATE TEMP TABLE model_answer AS
               SELECT id, worker, item, question, value FROM answer WHERE worker IN (SELECT id FROM temp.model_id)"""
        )
    schema.apply_steps(connection, schema.MIGRATIONS[version:])
    if has_model_workers:
        _preserve_answer_ids(connection)
        _convert_logged_answers(connection)
        _convert_logged_workers(connection)
        connection.execute("DROP TABLE temp.model_id")
        connection.execute("DROP TABLE temp.model_answer")
    if version in (1, 2):
        _delete_unusable_log_rows(connection)
        _reconstruct_field_orders(connection)
    connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")


def _preserve_answer_ids(connection: sqlite3.Connection) -> None:
    """Give each prediction the id that it had as an answer, so that the log's id ranges apply to both tables."""
    connection.execute("DELETE FROM prediction")
    connection.execute("INSERT INTO prediction (id, model, item, question, value) SELECT * FROM temp.model_answer")
    for source, target in (("answer", "prediction"), ("worker", "model")):
        connection.execute("DELETE FROM sqlite_sequence WHERE name = ?", [target])
        sql = "INSERT INTO sqlite_sequence SELECT ?, seq FROM sqlite_sequence WHERE name = ?"
        connection.execute(sql, [target, source])
        connection.execute(
            f"""INSERT INTO undo_row (step, name, row, event, last)
                SELECT step, ?, row, event, last FROM undo_row WHERE name = ? AND event = '{INSERTED}'""",
            [target, source],
        )


def _convert_logged_answers(connection: sqlite3.Connection) -> None:
    for undone in (False, True):
        # The ids that are predictions in the state that the next step starts from.
        prediction_ids = {id_ for (id_,) in connection.execute("SELECT id FROM temp.model_answer")}
        steps = connection.execute("SELECT id FROM undo_step WHERE undone = ? ORDER BY id DESC", [undone]).fetchall()
        for (step,) in steps:
            sql = f"SELECT row, event, {_IS_MODEL_ROW} FROM undo_row WHERE step = ? AND name = 'answer' AND event != ?"
            for row, event, is_model in connection.execute(sql, [step, INSERTED]).fetchall():
                changes_table = event == UPDATED and is_model != (row in prediction_ids)
                _convert_logged_answer(connection, step, row, is_model, changes_table)
                (prediction_ids.add if is_model else prediction_ids.discard)(row)


def _convert_logged_answer(
    connection: sqlite3.Connection, step: int, row: int, is_model: bool, changes_table: bool
) -> None:
    """`changes_table` is true where a model and a person were merged: an update becomes a delete and an insert."""
    key, match = {"step": step, "row": row}, "step = :step AND name = 'answer' AND row = :row"
    if changes_table:
        connection.execute(f"UPDATE undo_row SET event = '{DELETED}', changed = -1 WHERE {match}", key)
    if is_model:
        changed = _format_mask_expression({2: 0, 0: 1, 1: 2, 3: 3})
        connection.execute(
            f"""UPDATE undo_row SET name = 'prediction', changed = {changed},
                v0 = v2, v1 = v0, v2 = v1, v4 = NULL, v5 = NULL, v6 = NULL, v7 = NULL WHERE {match}""",
            key,
        )
    if changes_table:
        connection.execute(
            f"INSERT INTO undo_row (step, name, row, event, last) VALUES (:step, :table, :row, '{INSERTED}', :row)",
            key | {"table": "answer" if is_model else "prediction"},
        )


def _convert_logged_workers(connection: sqlite3.Connection) -> None:
    connection.execute(
        f"""UPDATE undo_row SET name = 'model', changed = {_format_mask_expression({0: 0, 3: 2})}, v1 = '', v2 = v3
            WHERE {_LOGGED_MODEL}"""
    )
    connection.execute(f"DELETE FROM undo_row WHERE name = 'model' AND event = '{UPDATED}' AND changed = 0")


def _format_mask_expression(column_map: Mapping[int, int]) -> str:
    """SQL for `undo_row.changed` with each bit moved from its old column index to its new one."""
    return " | ".join(f"(((changed >> {old}) & 1) << {new})" for old, new in column_map.items())


def _delete_unusable_log_rows(connection: sqlite3.Connection) -> None:
    """Remove what still refers to a model as a worker, and the steps that consist of nothing else.

    That is a model's corrected answers or, in a file that release 0.2.0 has already upgraded, all of its logged rows:
    that upgrade discarded the ids that would relate them to the predictions.
    """
    connection.execute(f"DELETE FROM undo_row WHERE {_LOGGED_MODEL}")
    people = f"SELECT id FROM worker UNION SELECT row FROM undo_row WHERE name = 'worker' AND event = '{DELETED}'"
    for table, worker_slot in (("answer", "v2"), ("skip", "v2"), ("past_answer", "v3"), ("handout", "v0")):
        connection.execute(f"DELETE FROM undo_row WHERE name = '{table}' AND {worker_slot} NOT IN ({people})")
    connection.execute("DELETE FROM undo_step WHERE id NOT IN (SELECT step FROM undo_row)")


def _reconstruct_field_orders(connection: sqlite3.Connection) -> None:
    """Version 2 derived the order of compared fields from the worker's id, which a merge overwrote. A merge left the
    same former name as a rename, and one worker fewer, so the answers of such a worker get no order."""
    sql = "SELECT id FROM question WHERE json_extract(options, '$.compare')"
    for (question,) in connection.execute(sql).fetchall():
        sql = """SELECT name FROM label WHERE question = ?
                 AND name IN (SELECT f.key FROM item i, json_each(i.content) f)"""
        if len(names := [name for (name,) in connection.execute(sql, [question])]) < 2:
            continue
        answers = connection.execute(
            """SELECT a.id, a.item, a.worker FROM answer a WHERE a.question = ? AND a.origin IN ('browser', 'window')
               AND EXISTS (SELECT 1 FROM handout_task t CROSS JOIN handout h ON h.id = t.handout
                           WHERE (t.item, t.question, h.worker) = (a.item, a.question, a.worker))
               AND a.worker NOT IN (
                   SELECT w.id FROM worker w, setting s, json_each(s.value) j
                   WHERE s.name = 'former workers' AND j.value = w.name
                   AND (SELECT count(*) FROM worker) < (SELECT seq FROM sqlite_sequence WHERE name = 'worker'))""",
            [question],
        ).fetchall()
        orders = [(json.dumps(list(assign_letters(item, worker, names))), id_) for id_, item, worker in answers]
        connection.executemany("UPDATE answer SET field_order = ? WHERE id = ?", orders)
