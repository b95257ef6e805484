-- The policy in force, for anyone to read with plain SQL. The ledger's entries are the record:
-- these tables are written again whenever those change, so editing them changes no decision.

CREATE TABLE users (
    uuid       TEXT PRIMARY KEY,
    created_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    updated_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE value_profiles (
    uuid         TEXT PRIMARY KEY,
    user_uuid    TEXT NOT NULL REFERENCES users (uuid) ON DELETE CASCADE,
    profile_type TEXT NOT NULL,
    traits_json  TEXT NOT NULL,
    created_at   TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    updated_at   TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    is_active    BOOLEAN DEFAULT TRUE
);
CREATE INDEX idx_value_profiles_user_active ON value_profiles (user_uuid, is_active);

CREATE TABLE policy_rules (
    uuid           TEXT PRIMARY KEY,
    user_uuid      TEXT NOT NULL REFERENCES users (uuid) ON DELETE CASCADE,
    rule_type      TEXT NOT NULL,
    scope          TEXT NOT NULL,
    target         TEXT,
    condition_json TEXT NOT NULL, -- with the rule's expires_at, if it has one
    action_json    TEXT NOT NULL,
    status         TEXT NOT NULL,
    source         TEXT NOT NULL,
    created_at     TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    updated_at     TIMESTAMP DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX idx_policy_rules_user_status ON policy_rules (user_uuid, status);
CREATE INDEX idx_policy_rules_scope_target ON policy_rules (scope, target);

CREATE TABLE consents (
    uuid          TEXT PRIMARY KEY,
    user_uuid     TEXT NOT NULL REFERENCES users (uuid) ON DELETE CASCADE,
    subject       TEXT NOT NULL,
    scope         TEXT NOT NULL,
    value         TEXT NOT NULL, -- a revoked consent is denied, with a revoked_at
    metadata_json TEXT,          -- role, only_for, level, expires_at, revoked_at, note
    created_at    TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    updated_at    TIMESTAMP DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX idx_consents_user_subject ON consents (user_uuid, subject);
CREATE INDEX idx_consents_scope_value ON consents (scope, value);
