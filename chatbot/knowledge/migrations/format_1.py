"""The first format. Phrasings are one a line. `seen` has digests of the log entries read."""

SCRIPT = """
    CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL);
    CREATE TABLE answers (
        id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, questions TEXT NOT NULL,
        learned TEXT NOT NULL DEFAULT '', details TEXT, source INTEGER, place TEXT NOT NULL DEFAULT '',
        filed TEXT, removed INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX answers_by_key ON answers (json_extract(details, '$.key')) WHERE details IS NOT NULL;
    CREATE INDEX answers_in_context ON answers (id)
        WHERE details IS NOT NULL AND json_extract(details, '$.context_only');
    CREATE TABLE settings (id TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY, time TEXT NOT NULL, summary TEXT NOT NULL, last_answer INTEGER NOT NULL,
        undone INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE journal (change INTEGER NOT NULL, name TEXT NOT NULL, key NOT NULL, before TEXT);
    CREATE INDEX journal_by_change ON journal (change);
    CREATE TABLE touched (id INTEGER PRIMARY KEY);
    CREATE TABLE state (revision TEXT NOT NULL, search_index TEXT);
    INSERT INTO state VALUES ('', NULL);
    CREATE TABLE proposals (
        id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, questions TEXT NOT NULL, answer TEXT NOT NULL,
        answer_id INTEGER, count INTEGER NOT NULL, origin TEXT NOT NULL, evidence TEXT NOT NULL, status TEXT NOT NULL
    );
    CREATE TABLE seen (id INTEGER PRIMARY KEY)
"""
