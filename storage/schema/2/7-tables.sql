-- `parses` again: a row holds only some sentences of a passage, and their trees as well. Parses of
-- format 1 have no trees, so the sentences that events want are parsed once more.

DELETE FROM parses;
DROP TABLE parses;

CREATE TABLE parses (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    text_id INTEGER NOT NULL REFERENCES texts ON DELETE CASCADE,
    part INTEGER NOT NULL,
    words INTEGER NOT NULL,                 -- what it took from the budget
    starts TEXT NOT NULL,                   -- JSON: the offset of each sentence
    mentions BLOB NOT NULL,                 -- see storage/focus/mentions.py
    trees BLOB NOT NULL,                    -- and trees.py
    UNIQUE (text_id, part, starts)
);

CREATE TRIGGER parse_added AFTER INSERT ON parses BEGIN
    UPDATE parsed SET words = words + new.words, churn = churn + new.words;
END;

CREATE TRIGGER parse_deleted AFTER DELETE ON parses BEGIN
    UPDATE parsed SET words = words - old.words, churn = churn + old.words;
END;

-- How many documents have sentences that an event wants and that are not parsed.
ALTER TABLE parse_budget ADD COLUMN unparsed INTEGER NOT NULL DEFAULT 0;

-- A trigger is a row of `events` only while it is `shown`. The others are unlikely or rejected, and
-- are kept so that a verdict can bring them in at once.
ALTER TABLE triggers ADD COLUMN shown INTEGER NOT NULL DEFAULT 1;
ALTER TABLE triggers ADD COLUMN prior REAL NOT NULL DEFAULT 0;       -- `confidence` before verdicts
ALTER TABLE triggers ADD COLUMN patterns TEXT NOT NULL DEFAULT '[]'; -- JSON: all that match it
ALTER TABLE triggers ADD COLUMN reasons TEXT NOT NULL DEFAULT '[]';  -- as in `event_patterns`
ALTER TABLE triggers ADD COLUMN status TEXT;                         -- null until it is next trained
ALTER TABLE triggers ADD COLUMN merged_id INTEGER;                   -- shared by reports of one event
UPDATE triggers SET prior = confidence, merged_id = id, patterns = json_array(pattern);
CREATE INDEX triggers_merged ON triggers (merged_id);

-- What the pattern's word means: a byte for each of the encoder's dimensions, or none without it.
ALTER TABLE event_patterns ADD COLUMN vector BLOB NOT NULL DEFAULT x'';

DROP VIEW events;
CREATE VIEW events AS
SELECT t.id, p.name AS event, q.document, q.sentence, t.word, t.start AS word_start,
    t.start + length(t.word) AS word_end, t.pattern, t.confidence, t.confidence AS probability,
    t.believed_at, q.url, q.title, q.page, t.status, t.merged_id
FROM predicates p
JOIN triggers t ON t.predicate_id = p.id AND t.shown
JOIN quotes q ON q.id = t.sentence_id;

DROP VIEW event_arguments;
CREATE VIEW event_arguments AS
SELECT t.id AS event_id, json_extract(a.value, '$[0]') AS role,
    json_extract(a.value, '$[1]') AS text, json_extract(a.value, '$[2]') AS type,
    json_extract(a.value, '$[3]') AS text_start, json_extract(a.value, '$[4]') AS certainty
FROM triggers t, json_each(t.arguments) a WHERE t.shown;

-- Each column comes from the likeliest report that fills it. A plan that came true is actual.
CREATE VIEW merged_events AS
SELECT e.merged_id AS id, e.event, max(e.probability) AS probability, min(e.status) AS status,
    count(*) AS reports, json_group_array(DISTINCT e.document) AS documents,
    json_group_array(json_array(e.document, e.sentence)) AS sources,
    (SELECT json_group_object(role, text) FROM (
        SELECT role, text, max(confidence) FROM (
            SELECT role, group_concat(text, '; ') AS text, t.confidence
            FROM triggers t JOIN event_arguments ON event_id = t.id
            WHERE t.merged_id = e.merged_id GROUP BY t.id, role)
        GROUP BY role)) AS columns
FROM events e GROUP BY e.event, e.merged_id;
