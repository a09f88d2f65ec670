"""One SQLite file a study: its episodes, every call, and what was spent."""

from moot.store.database import Database, has_writer, is_store
from moot.store.episodes import EpisodeRow, Episodes, Finished
from moot.store.journal import CallJournal, StoredCall
from moot.usage import Usage

__all__ = [
    "CallJournal",
    "Database",
    "EpisodeRow",
    "Episodes",
    "Finished",
    "StoredCall",
    "Usage",
    "has_writer",
    "is_store",
]
