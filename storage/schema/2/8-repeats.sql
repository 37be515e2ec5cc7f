-- Format 1 blanked the sentences that another page had first. Without its validators, a page is
-- fetched and stored whole at its next revisit.
UPDATE pages SET etag = '', modified = '';

-- From now on these are of paragraphs and lists, and only tell which pages are copies.
DELETE FROM fingerprints;
