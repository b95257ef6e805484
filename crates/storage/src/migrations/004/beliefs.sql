-- Stored beliefs and their changes. A key is named by its merged subject and its first predicate.

-- Only the rows of busy keys have a place, by which a write finds those that it may affect.
ALTER TABLE facts ADD COLUMN place INTEGER;
ALTER TABLE conflict_members ADD COLUMN place INTEGER;
CREATE INDEX facts_by_place ON facts (subject, predicate, place) WHERE place NOTNULL;
CREATE INDEX conflict_members_by_place ON conflict_members (subject, predicate, place) WHERE place NOTNULL;
CREATE INDEX facts_by_object ON facts (object) WHERE place NOTNULL;
CREATE INDEX claims_confirmed ON claims (subject, observed_at) WHERE confirmed;

-- The keys, other than busy ones, whose facts name an object.
CREATE TABLE fact_objects (
    object TEXT NOT NULL,
    keys   BLOB NOT NULL,               -- subjects and predicates in the postcard format
    PRIMARY KEY (object, keys)
) WITHOUT ROWID;

-- When each claim applies.
CREATE TABLE key_spans (
    subject   TEXT NOT NULL,
    predicate TEXT NOT NULL,
    place     INTEGER NOT NULL,         -- the least integer in a small key's one row
    polled    INTEGER NOT NULL,         -- trust may be learnt from the key's claims
    spans     BLOB NOT NULL,            -- records in the postcard format
    PRIMARY KEY (subject, predicate, place)
) WITHOUT ROWID;

-- What each write changed under each key.
CREATE TABLE key_changes (
    subject     TEXT NOT NULL,
    predicate   TEXT NOT NULL,
    write       INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    role        TEXT,
    changes     BLOB NOT NULL,          -- records in the postcard format
    PRIMARY KEY (subject, predicate, write)
) WITHOUT ROWID;
CREATE INDEX key_changes_by_write ON key_changes (write);
CREATE INDEX key_changes_by_time ON key_changes (recorded_at);

-- The next write fills them. Until then, reads derive what they need.
DELETE FROM meta WHERE key = 'beliefs_derived_with';
