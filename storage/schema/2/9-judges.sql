-- One judge's dealings with one focus. Its answers are in `opinions`.
CREATE TABLE hearings (
    source TEXT NOT NULL REFERENCES sources ON DELETE CASCADE,
    predicate_id INTEGER NOT NULL REFERENCES predicates ON DELETE CASCADE,
    briefing TEXT NOT NULL,                 -- JSON: what it is told of the focus
    settings TEXT NOT NULL,                 -- JSON: the source's, when it was last asked
    proposals TEXT,                         -- JSON: its labels and examples, once it has been asked
    asked INTEGER NOT NULL DEFAULT 0,       -- questions, also about claims that have gone since
    tokens_sent INTEGER NOT NULL DEFAULT 0,
    tokens_received INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (source, predicate_id)
) WITHOUT ROWID;
