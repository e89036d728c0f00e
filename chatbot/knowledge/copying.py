"""A consistent copy of a bot to hand to someone else."""

from pathlib import Path

from chatbot.knowledge.store import Store


def copy_knowledge(original: Store, copy: Store) -> None:
    """Only what answering needs: no history, proposals, removed rows or paths on this machine."""
    copy.executemany(
        "INSERT INTO sources VALUES (?, ?)", [(number, Path(path).name) for number, path in original.sources().items()]
    )
    kept = original.execute(
        "SELECT id, text, questions, learned, details, source, place FROM answers WHERE NOT removed"
    )
    copy.executemany("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, NULL, 0)", kept)
    copy.executemany(
        "INSERT INTO settings VALUES (?, ?)", original.execute("SELECT * FROM settings WHERE id != 'encoder'")
    )
