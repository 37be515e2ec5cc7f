-- When a predicate was last assessed, in seconds since 1970.
ALTER TABLE predicates ADD COLUMN seen_at REAL NOT NULL DEFAULT 0;
