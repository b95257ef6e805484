-- The claims that roles wrote, which are theirs to erase unless another writer repeats them.
CREATE INDEX claims_of_roles ON claims (subject, predicate, id, role) WHERE role IS NOT NULL;

-- The full-text index is made by a world's first search: see `text_index.rs`.
