-- Indexes of the ledger, by which one thing is found however it was written.

-- Each name that could be spelt in another way.
CREATE TABLE spellings (
    form    INTEGER NOT NULL,           -- a hash of what its spellings have in common
    name    TEXT NOT NULL,
    claimed INTEGER NOT NULL,           -- a claim has it, and not only an entity
    variant INTEGER NOT NULL,           -- it may be merged into another, or another into it
    PRIMARY KEY (form, name)
) WITHOUT ROWID;
CREATE INDEX spellings_variant ON spellings (form) WHERE variant;

-- The claims that count under another subject or predicate than they were written with. A row with
-- an empty read_predicate is a claim whose object is a variant.
CREATE TABLE claim_readings (
    name           TEXT NOT NULL,
    read_predicate TEXT NOT NULL,
    subject        TEXT NOT NULL,
    predicate      TEXT NOT NULL,
    id             INTEGER NOT NULL,
    PRIMARY KEY (name, read_predicate, subject, predicate, id)
) WITHOUT ROWID;

-- An erasure has both built again, in its own transaction.
CREATE TRIGGER names_after_erased_claim AFTER DELETE ON claims
BEGIN DELETE FROM meta WHERE key = 'names_indexed_with'; END;
CREATE TRIGGER names_after_erased_entity AFTER DELETE ON entries WHEN old.kind = 'entity'
BEGIN DELETE FROM meta WHERE key = 'names_indexed_with'; END;
