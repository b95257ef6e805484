-- Indexes of entries, and of what is hidden from roles.

CREATE INDEX entries_by_event ON entries (event) WHERE event IS NOT NULL;
CREATE INDEX entries_by_date ON entries (kind, at, key);

-- The indexes that topics keep over entries. Derived, and filled by the next write.
CREATE TABLE entry_labels (
    name     TEXT NOT NULL,
    label    TEXT NOT NULL,
    at       INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    PRIMARY KEY (name, label, at, sequence)
) WITHOUT ROWID;
CREATE INDEX entry_labels_by_entry ON entry_labels (sequence);
CREATE TRIGGER erase_labels AFTER DELETE ON entries BEGIN
    DELETE FROM entry_labels WHERE sequence = old.sequence;
END;

-- A role derives again only the keys that these two find.
CREATE INDEX claims_flagged ON claims (predicate, subject) WHERE flags IS NOT NULL;
CREATE INDEX claims_by_role ON claims (role, predicate) WHERE role IS NOT NULL;

-- By how much the number of current facts changes at each time. Every fact ends, if only at the open
-- end, so the changes after a time add up to what is current then, with its sign turned.
CREATE TABLE fact_turns (
    at        INTEGER NOT NULL,
    predicate TEXT NOT NULL,
    change    INTEGER NOT NULL,
    PRIMARY KEY (at, predicate)
) WITHOUT ROWID;

-- The latest changes to entities are found from the end of this.
CREATE INDEX entries_of_entities ON entries (write) WHERE kind = 'entity';

-- For each witness, one claim of each sort that a mask can tell from the others.
CREATE TABLE witness_samples (
    witness   TEXT NOT NULL,
    sort      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    predicate TEXT NOT NULL,
    id        INTEGER NOT NULL,
    PRIMARY KEY (witness, sort)
) WITHOUT ROWID;
