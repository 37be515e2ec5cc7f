-- JSON: the values of a record's `keep_fields`, by the names that the configuration gives them.
ALTER TABLE documents ADD COLUMN fields TEXT;
CREATE INDEX documents_with_fields ON documents (name) WHERE fields IS NOT NULL;

CREATE VIEW document_fields AS
SELECT d.name AS document, f.key AS field, f.value
FROM documents d, json_each(d.fields) f WHERE d.fields IS NOT NULL;
