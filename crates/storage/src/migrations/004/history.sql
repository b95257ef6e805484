-- What a world knows of its history and its batches.

-- Shared with its backups, copies and restorations, and with no other world.
INSERT INTO meta VALUES ('world_id', lower(hex(randomblob(16))));

-- Where the world file then was, so that a folder which moved along with it is found again.
ALTER TABLE snapshot_folders ADD COLUMN world TEXT;

-- The hashes of the claims and entries that came through a batch, whose inbox may still have them.
CREATE TABLE batch_rows (
    hash INTEGER PRIMARY KEY
);
-- Of the writes up to this one, it is not known which rows a batch brought.
INSERT INTO meta SELECT 'batch_rows_since', value FROM meta
WHERE key = 'last_write' AND EXISTS (SELECT 1 FROM meta WHERE key = 'batch_key');
