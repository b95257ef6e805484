-- Whether a claim gave no start, so that valid_from is only when it was observed. Earlier formats
-- did not record this, and judged every start as stated.
ALTER TABLE claims ADD COLUMN start_assumed INTEGER NOT NULL DEFAULT 0;

-- How finely its start and end were written: `Precision::pack`.
ALTER TABLE claims ADD COLUMN precision INTEGER NOT NULL DEFAULT 0;
