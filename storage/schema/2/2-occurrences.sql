-- Every place where a fact is named. There are millions, so one row holds all of a text's.

CREATE TABLE places (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    text_id INTEGER NOT NULL REFERENCES texts ON DELETE CASCADE,
    found TEXT NOT NULL,                    -- JSON: [[spelling's number, start, length, 1000 × P]]
    UNIQUE (run, text_id)
);
CREATE INDEX places_text ON places (text_id);

-- One way in which a run's places name one claim.
CREATE TABLE spellings (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number INTEGER NOT NULL,
    claim_id INTEGER NOT NULL REFERENCES claims ON DELETE CASCADE,
    spelling TEXT NOT NULL,
    kind TEXT NOT NULL,                     -- as in `extractions`
    count INTEGER NOT NULL,                 -- of its places, in every copy of their texts
    texts TEXT NOT NULL,                    -- JSON: the ids of the texts that held it
    UNIQUE (run, number)
);
CREATE INDEX spellings_claim ON spellings (claim_id, run, count);

CREATE TRIGGER copy_added AFTER INSERT ON documents
WHEN EXISTS (SELECT 1 FROM places WHERE text_id = new.text_id) BEGIN
    UPDATE spellings SET count = count + named.times FROM (
        SELECT run, json_extract(value, '$[0]') AS number, count(*) AS times
        FROM places, json_each(found) WHERE text_id = new.text_id GROUP BY 1, 2) named
    WHERE spellings.run = named.run AND spellings.number = named.number;
END;

CREATE TRIGGER copy_deleted BEFORE DELETE ON documents
WHEN EXISTS (SELECT 1 FROM places WHERE text_id = old.text_id) BEGIN
    UPDATE spellings SET count = count - named.times FROM (
        SELECT run, json_extract(value, '$[0]') AS number, count(*) AS times
        FROM places, json_each(found) WHERE text_id = old.text_id GROUP BY 1, 2) named
    WHERE spellings.run = named.run AND spellings.number = named.number;
END;

-- The spellings that are published and still occur, each with the key of its fact.
CREATE VIEW namings AS
SELECT c.predicate_id, c.fact_key, s.run, s.number, s.spelling, s.kind, s.count, s.texts
FROM claims c
CROSS JOIN spellings s ON s.claim_id = c.id
CROSS JOIN runs r ON r.id = s.run
WHERE r.live AND s.count > 0;

-- Facts of classes and relations alike. One whose documents are all gone is left out at once.
DROP VIEW findings;
CREATE VIEW findings AS
SELECT f.id, p.name AS predicate, p.kind, f.key, f.subject, f.object, f.probability, f.believed_at,
    coalesce(
        (SELECT sum(count) FROM namings WHERE predicate_id = p.id AND fact_key = f.key),
        (SELECT count(DISTINCT sentence_id) FROM claims c JOIN extractions ON claim_id = c.id
            WHERE c.predicate_id = p.id AND c.fact_key = f.key)) AS mentions,
    (SELECT json_group_array(DISTINCT value) FROM (
        SELECT value
        FROM claims c JOIN extractions ON claim_id = c.id, json_each(json_array(spelling, alias))
        WHERE c.predicate_id = p.id AND c.fact_key = f.key
        UNION ALL SELECT spelling FROM namings WHERE predicate_id = p.id AND fact_key = f.key)
        WHERE value != f.subject || coalesce(char(9) || f.object, '') AND NOT EXISTS (
            SELECT 1 FROM verdicts v WHERE v.predicate = p.name AND NOT accepted
            AND v.key != f.key AND v.text = value COLLATE NOCASE)) AS aliases,
    (SELECT iif(accepted, 'accepted', 'rejected')
        FROM claims c CROSS JOIN verdicts v ON v.predicate = p.name AND v.key = c.key
        WHERE c.predicate_id = p.id AND c.fact_key = f.key ORDER BY v.rowid DESC) AS verdict
FROM predicates p JOIN claims f ON f.predicate_id = p.id
WHERE f.key = f.fact_key AND (
    EXISTS (SELECT 1 FROM extractions WHERE claim_id = f.id)
    OR EXISTS (SELECT 1 FROM namings WHERE predicate_id = p.id AND fact_key = f.key)
    OR EXISTS (SELECT 1 FROM claims c JOIN extractions ON claim_id = c.id
        WHERE c.predicate_id = p.id AND c.fact_key = f.key)
    OR EXISTS (SELECT 1 FROM verdicts WHERE predicate = p.name AND key = f.key));

-- No place is likelier than its fact. An accepted one may still be another word at some places.
CREATE VIEW placed AS
SELECT p.name AS class, f.subject AS instance, d.name AS document, s.spelling AS text,
    json_extract(j.value, '$[1]') AS text_start,
    json_extract(j.value, '$[1]') + json_extract(j.value, '$[2]') AS text_end,
    min(f.probability, json_extract(j.value, '$[3]') / 1000.0) AS probability,
    f.id AS fact_id, o.text_id
FROM predicates p
CROSS JOIN runs r ON r.predicate_id = p.id AND r.live
CROSS JOIN places o ON o.run = r.id
CROSS JOIN documents d ON d.text_id = o.text_id
CROSS JOIN json_each(o.found) j
CROSS JOIN spellings s ON s.run = r.id AND s.number = json_extract(j.value, '$[0]')
CROSS JOIN claims c ON c.id = s.claim_id
CROSS JOIN claims f ON f.predicate_id = p.id AND f.key = c.fact_key;

CREATE VIEW occurrences AS
SELECT class, instance, document, text, text_start, text_end, probability, fact_id FROM placed;
