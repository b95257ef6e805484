-- Nothing is lost, since the ledger keeps the entries. A table's indexes go with it.

DROP TABLE consents;
DROP TABLE policy_rules;
DROP TABLE value_profiles;
DROP TABLE users;
DELETE FROM meta WHERE key = 'policy_tables_filled';
