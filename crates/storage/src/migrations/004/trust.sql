-- Whether a claim gave no start, so that valid_from is only when it was observed. Earlier formats
-- did not record this, and judged every start as stated.
ALTER TABLE claims ADD COLUMN start_assumed INTEGER NOT NULL DEFAULT 0;
