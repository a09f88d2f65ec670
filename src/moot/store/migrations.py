"""The store's format. Migration n takes a store from version n - 1 to n. A released one never changes.

Prefer one that only creates tables. A reader of an older store makes those as empty temporary ones, so the store stays
as it is until something is written to it.
"""

MIGRATIONS = (
    """
    CREATE TABLE runs (id INTEGER PRIMARY KEY, started TEXT NOT NULL, plan TEXT NOT NULL);
    CREATE TABLE setups (id TEXT PRIMARY KEY, setup TEXT NOT NULL);
    CREATE TABLE episodes (
        id TEXT PRIMARY KEY,
        setup TEXT NOT NULL REFERENCES setups,
        seed INTEGER NOT NULL,
        repeat INTEGER NOT NULL,
        parent TEXT REFERENCES episodes,
        fork TEXT,
        status TEXT NOT NULL DEFAULT 'pending',
        error TEXT,
        result TEXT,
        tables BLOB,
        steps BLOB
    );
    CREATE INDEX forks ON episodes (parent) WHERE parent IS NOT NULL;
    CREATE TABLE members (
        place INTEGER PRIMARY KEY,
        condition INTEGER NOT NULL,
        episode TEXT NOT NULL REFERENCES episodes
    );
    CREATE INDEX members_by_episode ON members (episode);
    CREATE TABLE open_steps (
        episode TEXT NOT NULL REFERENCES episodes,
        step INTEGER NOT NULL,
        recorded TEXT NOT NULL,
        PRIMARY KEY (episode, step)
    );
    CREATE TABLE calls (
        id INTEGER PRIMARY KEY,
        subject TEXT NOT NULL,
        purpose TEXT NOT NULL,
        step INTEGER NOT NULL,
        attempt INTEGER NOT NULL,
        model TEXT NOT NULL,
        finish TEXT NOT NULL,
        input_tokens INTEGER,
        output_tokens INTEGER,
        cached_tokens INTEGER NOT NULL,
        cache_write_tokens INTEGER NOT NULL,
        seconds REAL NOT NULL,
        cost REAL,
        base INTEGER REFERENCES calls,
        prompt BLOB NOT NULL,
        reply BLOB NOT NULL,
        UNIQUE (subject, purpose, step, attempt)
    );
    CREATE TABLE reservations (id INTEGER PRIMARY KEY, model TEXT NOT NULL, dollars REAL);
    CREATE TABLE labellers (
        id TEXT PRIMARY KEY,
        game TEXT NOT NULL,
        labelling TEXT NOT NULL,
        model TEXT NOT NULL,
        prompt TEXT NOT NULL,
        last_used INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE labels (
        labeller TEXT NOT NULL REFERENCES labellers,
        episode TEXT NOT NULL REFERENCES episodes,
        step INTEGER NOT NULL,
        answer TEXT,
        fault TEXT,
        PRIMARY KEY (labeller, episode, step)
    );
    CREATE TABLE labelled (
        labeller TEXT NOT NULL REFERENCES labellers,
        episode TEXT NOT NULL REFERENCES episodes,
        metrics TEXT NOT NULL,
        tables BLOB NOT NULL,
        PRIMARY KEY (labeller, episode)
    );
    """,
    "CREATE TABLE verdicts (run TEXT PRIMARY KEY, judged TEXT NOT NULL);",
    """
    CREATE TABLE recordings (
        id TEXT PRIMARY KEY,
        parent TEXT,
        trial TEXT,
        program TEXT NOT NULL,
        ending TEXT,
        notes TEXT,
        UNIQUE (parent, id)
    );
    CREATE TABLE exchanges (
        id INTEGER PRIMARY KEY,
        recording TEXT NOT NULL,
        base INTEGER NOT NULL,
        about BLOB NOT NULL,
        request BLOB NOT NULL,
        response BLOB NOT NULL,
        UNIQUE (recording, id)
    );
    CREATE TABLE snapshots (id TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE proofs (recording TEXT PRIMARY KEY, proof TEXT NOT NULL);
    """,
    """
    CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE batches (
        id INTEGER PRIMARY KEY,
        model TEXT NOT NULL,
        token TEXT NOT NULL,
        started REAL NOT NULL,
        size INTEGER NOT NULL,
        grouping TEXT NOT NULL,
        handle TEXT
    );
    CREATE TABLE batched_calls (
        reservation INTEGER PRIMARY KEY,
        batch INTEGER NOT NULL,
        place INTEGER NOT NULL,
        settings TEXT NOT NULL,
        subject TEXT NOT NULL,
        purpose TEXT NOT NULL,
        step INTEGER NOT NULL,
        attempt INTEGER NOT NULL,
        UNIQUE (subject, purpose, step, attempt)
    );
    """,
)
