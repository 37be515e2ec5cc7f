-- Answers, and what they teach about the facts that were not asked about.

-- With an accepting verdict, the key of the fact that this is another name of. With a rejecting
-- one, the key of the longer or shorter name that is right.
ALTER TABLE verdicts ADD COLUMN meant TEXT;

-- Whether `review` has put it to a person. Only the answers to such questions are a fair sample.
ALTER TABLE claims ADD COLUMN asked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE verdicts ADD COLUMN asked INTEGER NOT NULL DEFAULT 0;

-- A judge's answers.
CREATE TABLE opinions (
    predicate_id INTEGER NOT NULL,
    source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    key TEXT NOT NULL,
    text TEXT NOT NULL,
    model TEXT NOT NULL,
    accepted INTEGER,                       -- null if it gave no usable answer
    UNIQUE (predicate_id, key, source),
    FOREIGN KEY (predicate_id, key) REFERENCES claims (predicate_id, key) ON DELETE CASCADE
);

-- What a fact is like: see workers/focus/teaching/likeness.py.
CREATE TABLE traits (
    claim_id INTEGER PRIMARY KEY REFERENCES claims ON DELETE CASCADE,
    traits BLOB NOT NULL
);

ALTER TABLE claims ADD COLUMN taught REAL NOT NULL DEFAULT 0;   -- what answers add to the log-odds
ALTER TABLE claims ADD COLUMN opinion_reasons TEXT;             -- the part of it that is its judges'
