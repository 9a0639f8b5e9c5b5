"""The project file's format. MIGRATIONS[n] takes a file from version n to n + 1; a released step never changes."""

import sqlite3
from contextlib import closing

APPLICATION_ID = 0x54435257  # "TCRW"
BLOCK_BITS = 13  # a row of `answer_block` holds the answers whose ids differ only in these last bits
INSERTED, UPDATED, DELETED = EVENTS = ("inserted", "updated", "deleted")  # the values of `undo_row.event`

# Ids are never reused, so a snapshot or a packet that names one cannot come to mean something else.
# A `value` is a number, or the id of a label or of a document, or `NOT_APPLICABLE`.
_VERSION_1 = (
    "CREATE TABLE state (project_id TEXT NOT NULL, revision INTEGER NOT NULL, epoch INTEGER NOT NULL)",
    "INSERT INTO state VALUES (lower(hex(randomblob(16))), 0, 0)",
    "CREATE TABLE setting (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, value TEXT NOT NULL)",
    """CREATE TABLE item (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE,
        item_group TEXT NOT NULL DEFAULT '', content TEXT NOT NULL DEFAULT '{}')""",
    """CREATE TABLE question (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
        fixed_labels INTEGER NOT NULL, low REAL, high REAL, unit TEXT NOT NULL, tolerance REAL, target REAL NOT NULL,
        min_answers INTEGER NOT NULL, max_answers INTEGER NOT NULL, guidelines TEXT NOT NULL,
        tick_set TEXT NOT NULL)""",
    """CREATE TABLE label (
        id INTEGER PRIMARY KEY AUTOINCREMENT, question INTEGER NOT NULL REFERENCES question, name TEXT NOT NULL,
        position INTEGER NOT NULL, UNIQUE (question, name))""",
    """CREATE TABLE reputation (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, error REAL NOT NULL,
        group_errors TEXT NOT NULL DEFAULT '{}')""",
    """CREATE TABLE worker (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, role TEXT NOT NULL DEFAULT 'person',
        paused INTEGER NOT NULL DEFAULT 0, excluded INTEGER NOT NULL DEFAULT 0,
        reputation INTEGER REFERENCES reputation, capacity INTEGER, cost REAL)""",
    """CREATE TABLE link (
        id INTEGER PRIMARY KEY AUTOINCREMENT, worker INTEGER NOT NULL UNIQUE REFERENCES worker,
        token TEXT NOT NULL UNIQUE)""",
    """CREATE TABLE answer (
        id INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL REFERENCES item,
        question INTEGER NOT NULL REFERENCES question, worker INTEGER NOT NULL REFERENCES worker, value REAL NOT NULL,
        time REAL NOT NULL, seconds REAL, origin TEXT NOT NULL, comment TEXT NOT NULL DEFAULT '',
        UNIQUE (item, question, worker))""",
    "CREATE TABLE answer_block (id INTEGER PRIMARY KEY, records BLOB NOT NULL)",
    *(
        f"""CREATE TRIGGER unpack_on_{verb.lower()} AFTER {verb} ON answer
            BEGIN DELETE FROM answer_block WHERE id = OLD.id >> {BLOCK_BITS}; END"""
        for verb in ("UPDATE", "DELETE")
    ),
    """CREATE TABLE past_answer (
        id INTEGER PRIMARY KEY AUTOINCREMENT, answer INTEGER NOT NULL, item INTEGER NOT NULL REFERENCES item,
        question INTEGER NOT NULL REFERENCES question, worker INTEGER NOT NULL REFERENCES worker, value REAL NOT NULL,
        time REAL NOT NULL, seconds REAL, origin TEXT NOT NULL, comment TEXT NOT NULL)""",
    "CREATE INDEX past_answer_by_task ON past_answer (item, question)",
    """CREATE TABLE skip (
        id INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL REFERENCES item,
        question INTEGER NOT NULL REFERENCES question, worker INTEGER NOT NULL REFERENCES worker,
        reason TEXT NOT NULL, time REAL NOT NULL, UNIQUE (item, question, worker))""",
    """CREATE TABLE known (
        id INTEGER PRIMARY KEY AUTOINCREMENT, item INTEGER NOT NULL REFERENCES item,
        question INTEGER NOT NULL REFERENCES question, value REAL NOT NULL, is_gold INTEGER NOT NULL,
        time REAL NOT NULL, UNIQUE (item, question))""",
    """CREATE TABLE handout (
        id INTEGER PRIMARY KEY AUTOINCREMENT, worker INTEGER NOT NULL REFERENCES worker, created REAL NOT NULL,
        deadline REAL NOT NULL, state TEXT NOT NULL DEFAULT 'open')""",
    "CREATE INDEX handout_by_state ON handout (state, worker)",
    """CREATE TABLE handout_task (
        id INTEGER PRIMARY KEY AUTOINCREMENT, handout INTEGER NOT NULL REFERENCES handout,
        item INTEGER NOT NULL REFERENCES item, question INTEGER NOT NULL REFERENCES question, gain REAL NOT NULL)""",
    "CREATE INDEX handout_task_by_handout ON handout_task (handout)",
    "CREATE INDEX handout_task_by_task ON handout_task (item, question)",
    """CREATE VIEW unanswered_task AS
        SELECT t.id, t.handout, h.worker, h.deadline, t.item, t.question
        FROM handout h JOIN handout_task t ON t.handout = h.id
        WHERE h.state = 'open'
        AND NOT EXISTS (SELECT 1 FROM answer a WHERE (a.item, a.question, a.worker) = (t.item, t.question, h.worker))
        AND NOT EXISTS (SELECT 1 FROM skip s WHERE (s.item, s.question, s.worker) = (t.item, t.question, h.worker))""",
    """CREATE TABLE history (
        id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
        by_worker INTEGER NOT NULL DEFAULT 0)""",
    "CREATE TABLE undo_step (id INTEGER PRIMARY KEY, action TEXT NOT NULL, undone INTEGER NOT NULL)",
    # v0, v1, ... hold a row's columns by position, so a later step may only append columns to a table.
    """CREATE TABLE undo_row (
        step INTEGER NOT NULL, name TEXT NOT NULL, row INTEGER NOT NULL, event TEXT NOT NULL, last INTEGER,
        changed INTEGER, v0, v1, v2, v3, v4, v5, v6, v7, v8, v9, v10, v11, PRIMARY KEY (step, name, row)
        ) WITHOUT ROWID""",
    "CREATE TABLE result (signature TEXT NOT NULL, data_signature TEXT NOT NULL, arrays BLOB NOT NULL)",
)

_ID = "id INTEGER PRIMARY KEY AUTOINCREMENT"
_TASK = "item INTEGER NOT NULL REFERENCES item, question INTEGER NOT NULL REFERENCES question"
_TEXT, _FLAG = "TEXT NOT NULL DEFAULT ''", "INTEGER NOT NULL DEFAULT 0"


def _columns(table: str, *columns: str) -> tuple[str, ...]:
    return tuple(f"ALTER TABLE {table} ADD COLUMN {column}" for column in columns)


_VERSION_2 = (
    # `only_if` lists label ids. Questions are ordered by `position`, or by id where that is NULL.
    *_columns("question", f"optional {_FLAG}", "only_if TEXT NOT NULL DEFAULT '[]'"),
    *_columns("question", "options TEXT NOT NULL DEFAULT '{}'", "position INTEGER"),
    *_columns("label", f"definition {_TEXT}", f"example {_TEXT}", f"key {_TEXT}"),
    f"""CREATE TABLE document (
        {_ID}, question INTEGER NOT NULL REFERENCES question, checksum INTEGER NOT NULL, text TEXT NOT NULL)""",
    "CREATE INDEX document_by_checksum ON document (question, checksum)",
    f"""CREATE TABLE field (
        {_ID}, name TEXT NOT NULL UNIQUE, position INTEGER NOT NULL, visible INTEGER NOT NULL, type TEXT NOT NULL,
        size TEXT NOT NULL, beside INTEGER NOT NULL)""",
    f"""CREATE TABLE batch (
        {_ID}, name TEXT NOT NULL UNIQUE, priority INTEGER NOT NULL DEFAULT 0, deadline REAL, columns TEXT NOT NULL)""",
    *_columns("item", "batch INTEGER REFERENCES batch", f"in_pilot {_FLAG}"),
    *_columns("state", "operator_revision INTEGER NOT NULL DEFAULT 0"),
    *_columns("handout", f"note {_TEXT}", f"asks_again {_FLAG}"),
    # A NULL value says that the operator could not tell.
    f"CREATE TABLE spot_check ({_ID}, {_TASK}, value REAL, time REAL NOT NULL, UNIQUE (item, question))",
    # Gold for `practice` is shown to newcomers, so nobody is scored on it.
    *_columns("known", f"explanation {_TEXT}", f"practice {_FLAG}"),
    *_columns("known", "adopted REAL"),  # when its value was taken from the answers, if it was
    *_columns("answer", f"suggested {_FLAG}"),
    "CREATE INDEX answer_suggested ON answer (id) WHERE suggested",
    "CREATE INDEX answer_with_comment ON answer (item) WHERE comment != ''",
    # `text` takes the place of a value whose label has been split.
    *_columns("past_answer", f"suggested {_FLAG}", "why TEXT NOT NULL DEFAULT 'corrected'", "text TEXT"),
    "CREATE INDEX known_for_practice ON known (item) WHERE practice",
    f"CREATE TABLE model ({_ID}, name TEXT NOT NULL, version {_TEXT}, excluded {_FLAG}, UNIQUE (name, version))",
    f"""CREATE TABLE prediction (
        {_ID}, model INTEGER NOT NULL REFERENCES model, {_TASK}, value REAL NOT NULL, score REAL, probabilities BLOB,
        UNIQUE (item, question, model))""",
    # Version 1 kept a model as a worker.
    "INSERT INTO model (id, name, excluded) SELECT id, name, excluded FROM worker WHERE role = 'model'",
    """INSERT INTO prediction (model, item, question, value)
       SELECT worker, item, question, value FROM answer WHERE worker IN (SELECT id FROM model) ORDER BY id""",
    "DELETE FROM handout_task WHERE handout IN (SELECT id FROM handout WHERE worker IN (SELECT id FROM model))",
    *(
        f"DELETE FROM {table} WHERE worker IN (SELECT id FROM model)"
        for table in ("answer", "past_answer", "skip", "handout", "link")
    ),
    "DELETE FROM worker WHERE id IN (SELECT id FROM model)",
    "UPDATE state SET epoch = epoch + 1 WHERE EXISTS (SELECT 1 FROM model)",
    f"""CREATE TABLE accepted (
        {_ID}, {_TASK}, value REAL NOT NULL, confidence REAL NOT NULL, UNIQUE (item, question))""",
    # What a worker's field started with.
    f"""CREATE TABLE suggestion (
        {_ID}, {_TASK}, worker INTEGER NOT NULL REFERENCES worker ON DELETE CASCADE, value REAL NOT NULL,
        UNIQUE (item, question))""",
    # By a checksum of the model's name and the text. Like `result`, it can be computed again.
    "CREATE TABLE embedding (checksum INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
    f"""CREATE TABLE feature (
        {_ID}, item INTEGER NOT NULL REFERENCES item, source TEXT NOT NULL, vector BLOB NOT NULL,
        UNIQUE (item, source))""",
    f"""CREATE TABLE note (
        {_ID}, item INTEGER NOT NULL REFERENCES item, question INTEGER REFERENCES question,
        worker INTEGER REFERENCES worker, from_operator INTEGER NOT NULL, text TEXT NOT NULL, time REAL NOT NULL,
        read {_FLAG})""",
    "CREATE INDEX note_by_item ON note (item, worker)",
    *_columns("worker", "prior_accuracy REAL", "prior_answers REAL", "guidelines_seen TEXT"),
    *_columns("worker", f"skips_practice {_FLAG}"),
    f"""CREATE TABLE practice_answer (
        {_ID}, {_TASK}, worker INTEGER NOT NULL REFERENCES worker, correct INTEGER NOT NULL,
        UNIQUE (item, question, worker))""",
    # A task is ruled out for a worker whose own answer to its parent does not meet its condition.
    *_columns("handout_task", f"ruled_out {_FLAG}"),
    "DROP VIEW unanswered_task",
    """CREATE VIEW unanswered_task AS
        SELECT t.id, t.handout, h.worker, h.deadline, t.item, t.question
        FROM handout h JOIN handout_task t ON t.handout = h.id
        WHERE h.state = 'open' AND NOT t.ruled_out
        AND NOT EXISTS (SELECT 1 FROM answer a WHERE (a.item, a.question, a.worker) = (t.item, t.question, h.worker))
        AND NOT EXISTS (SELECT 1 FROM skip s WHERE (s.item, s.question, s.worker) = (t.item, t.question, h.worker))""",
    f"CREATE TABLE import_layout ({_ID}, signature TEXT NOT NULL UNIQUE, choices TEXT NOT NULL)",
)

_VERSION_3 = (
    # For an answer that was set aside: a number drawn from the sequence of answer ids, and the newest hand-out's id.
    *_columns("past_answer", "version INTEGER", "newest_handout INTEGER"),
    # The names of the compared fields as the worker saw them, from left to right, as a JSON list.
    *_columns("answer", "field_order TEXT"),
    *_columns("past_answer", "field_order TEXT"),
    f"""CREATE TABLE narrowed_label (
        {_ID}, id_table TEXT NOT NULL, old_id INTEGER NOT NULL, first_new_id INTEGER NOT NULL)""",
    f"""CREATE TABLE successor (
        {_ID}, id_table TEXT NOT NULL, old_id INTEGER NOT NULL, new_id INTEGER, UNIQUE (id_table, old_id))""",
    f"""CREATE TABLE disclosure (
        {_ID}, item INTEGER NOT NULL, question INTEGER NOT NULL, worker INTEGER NOT NULL,
        UNIQUE (item, worker, question))""",
    "INSERT INTO disclosure (item, question, worker) SELECT item, question, worker FROM practice_answer",
    "DROP VIEW unanswered_task",
    """CREATE VIEW unanswered_task AS
        SELECT t.id, t.handout, h.worker, h.deadline, t.item, t.question
        FROM handout h JOIN handout_task t ON t.handout = h.id
        WHERE h.state = 'open' AND NOT t.ruled_out
        AND NOT EXISTS (SELECT 1 FROM answer a WHERE (a.item, a.question, a.worker) = (t.item, t.question, h.worker))
        AND NOT EXISTS (SELECT 1 FROM skip s WHERE (s.item, s.question, s.worker) = (t.item, t.question, h.worker))
        AND NOT EXISTS (
            SELECT 1 FROM disclosure d WHERE (d.item, d.question, d.worker) = (t.item, t.question, h.worker))""",
)

MIGRATIONS: tuple[tuple[str, ...], ...] = (_VERSION_1, _VERSION_2, _VERSION_3)


def is_genuine(connection: sqlite3.Connection, version: int) -> bool:
    """Whether the file's layout is this version's and no more: a stranger's triggers and views would run as ours."""
    sql = "SELECT type, name, sql FROM sqlite_schema WHERE NOT (type = 'table' AND name LIKE 'sqlite_stat_')"

    def layout(of: sqlite3.Connection) -> set[tuple[str, ...]]:
        # Versions of SQLite space an added column differently.
        return {(kind, name, "".join((text or "").split())) for kind, name, text in of.execute(sql)}

    with closing(sqlite3.connect(":memory:", isolation_level=None)) as model:
        apply_steps(model, MIGRATIONS[:version])
        return layout(connection) == layout(model)


def apply_steps(connection: sqlite3.Connection, steps: tuple[tuple[str, ...], ...]) -> None:
    for statements in steps:
        for statement in statements:
            connection.execute(statement)
        _widen_undo_log(connection)


def _widen_undo_log(connection: sqlite3.Connection) -> None:
    """Give `undo_row` a slot for each column of the widest table, but for its id."""
    sql = """SELECT count(*) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND {}
             GROUP BY t.name ORDER BY 1 DESC"""
    (slots,) = connection.execute(sql.format("t.name = 'undo_row' AND c.name GLOB 'v[0-9]*'")).fetchall()[0]
    (widest,) = connection.execute(sql.format("t.name != 'undo_row' AND c.name != 'id'")).fetchall()[0]
    for slot in range(slots, widest):
        connection.execute(f"ALTER TABLE undo_row ADD COLUMN v{slot}")
