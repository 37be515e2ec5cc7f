"""Writing facts of classes and relations: their evidence, scores and verdicts."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from storage.database import Connection
from storage.focus import predicates, rules
from storage.focus.predicates import Predicate
from storage.ingest import documents

BELIEVED = 0.9
BELIEVED_LOG_ODDS = math.log(BELIEVED / (1 - BELIEVED))


class Evidence(NamedTuple):
    """A sentence in which a rule found a fact. A pair's keys and spellings are tab-separated."""

    key: str
    spelling: str
    rule: str
    text_id: int
    start: int
    sentence: str
    kind: str = "name"
    alias: str | None = None


class Reason(NamedTuple):
    """One piece of evidence in words, and the log-odds that it adds."""

    text: str
    weight: float


class Score(NamedTuple):
    """An assessment of one fact. `aliases` are the keys of other claims to fold into it."""

    key: str
    spelling: str
    log_odds: float
    reasons: Sequence[Reason]
    aliases: Sequence[str] = ()
    traits: bytes = b""  # by which answers about other facts move this one


def joined(names: Iterable[str]) -> str:
    """The one or two names or keys of a fact, as they are stored."""
    return "\t".join(names)


def parts(stored: str) -> tuple[str, ...]:
    """The reverse of `joined`."""
    return tuple(stored.split("\t"))


def shown(stored: str) -> str:
    """A spelling as people read and type it."""
    return " / ".join(parts(stored))


def dump(reasons: Sequence[Reason]) -> str:
    """Reasons as they are stored."""
    rows = [{"text": text, "weight": round(weight, 2)} for text, weight in reasons]
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":"))


def _arguments(spelling: str) -> tuple[str, str | None]:
    subject, _, object_ = spelling.partition("\t")
    return subject, object_ or None


def claim(db: Connection, predicate: Predicate, key: str, spelling: str) -> int:
    """The id of a key's claim, made if need be."""
    row = db.execute(
        "SELECT id FROM claims WHERE predicate_id = ? AND key = ?", [predicate.id, key]
    ).fetchone()
    row = (
        row
        or db.execute(
            "INSERT INTO claims (predicate_id, key, fact_key, subject, object)"
            " VALUES (?, ?, ?, ?, ?) RETURNING id",
            [predicate.id, key, key, *_arguments(spelling)],
        ).fetchone()
    )
    return int(row[0])


def add_evidence(
    db: Connection, predicate: Predicate, found: Iterable[Evidence], run: int | None = None
) -> None:
    """Store evidence, and a claim for each new key. Storing it twice changes nothing."""
    rule_ids = rules.ids(db, predicate.id)
    rows = []
    for key, spelling, rule, text_id, start, sentence, kind, alias in found:
        if sentence_id := documents.add_sentence(db, text_id, start, sentence):
            claim_id = claim(db, predicate, key, spelling)
            rows.append((claim_id, sentence_id, rule_ids[rule], spelling, kind, alias, run))
    db.executemany(
        """INSERT INTO extractions VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET round = excluded.round WHERE round IS NOT NULL""",
        rows,
    )


def drop_older_evidence(db: Connection, predicate: Predicate, run: int) -> None:
    """Delete what earlier runs harvested and this one did not, and claims left with nothing."""
    db.execute(
        """DELETE FROM extractions WHERE round != ?
        AND claim_id IN (SELECT id FROM claims WHERE predicate_id = ?)""",
        [run, predicate.id],
    )
    db.execute(
        """DELETE FROM claims WHERE predicate_id = ?1
        AND NOT EXISTS (SELECT 1 FROM extractions WHERE claim_id = claims.id)
        AND NOT EXISTS (SELECT 1 FROM spellings WHERE claim_id = claims.id AND run = ?3)
        AND key NOT IN (SELECT key FROM verdicts WHERE predicate = ?2)""",
        [predicate.id, predicate.name, run],
    )
    db.execute(
        """UPDATE claims SET fact_key = key, alias_of = NULL
        WHERE predicate_id = ? AND alias_of IS NOT NULL""",
        [predicate.id],
    )


PackedScore = tuple[str, str, str | None, float, str, Sequence[str], bytes]


def pack(score: Score) -> PackedScore:
    """A score ready to store. Workers make these, to keep the writer's turn short."""
    odds = round(score.log_odds, 6)
    names, reasons = _arguments(score.spelling), dump(score.reasons)
    return (score.key, *names, odds, reasons, score.aliases, score.traits)


def set_scores(db: Connection, predicate: Predicate, scores: Sequence[PackedScore]) -> None:
    """Store scores for `settle` to apply. A score whose key has no claim is ignored."""
    db.executemany(
        """UPDATE claims SET subject = ?3, object = ?4, local = ?5, reasons = ?6
        WHERE predicate_id = ?1 AND key = ?2""",
        [(predicate.id, *score[:5]) for score in scores],
    )
    db.executemany(
        "REPLACE INTO traits SELECT id, ?3 FROM claims WHERE predicate_id = ?1 AND key = ?2",
        [(predicate.id, score[0], score[6]) for score in scores],
    )
    db.executemany(
        """UPDATE claims SET fact_key = ?2, alias_of = ?2 WHERE predicate_id = ?1 AND key = ?3
        AND EXISTS (SELECT 1 FROM claims WHERE predicate_id = ?1 AND key = ?2)""",
        [(predicate.id, score[0], alias) for score in scores for alias in score[5]],
    )


def set_remote(
    db: Connection, predicate: Predicate, key: str, source: str, reasons: Sequence[Reason]
) -> list[tuple[str, float]]:
    """Record what a source's counts add to a fact's log-odds, unless it was purged meanwhile."""
    db.execute(
        """UPDATE claims SET remote = ?, remote_reasons = ?, remote_source = name FROM sources
        WHERE name = ? AND predicate_id = ? AND key = ?""",
        [total(reasons), dump(reasons), source, predicate.id, key],
    )
    return settle(db, predicate, key)


def total(reasons: Iterable[Reason]) -> float:
    """The log-odds that reasons add up to, as they are stored."""
    return round(sum(reason.weight for reason in reasons), 6)


def forget_source(db: Connection, source: str) -> None:
    """Take back all that a source's counts have added."""
    if db.execute(
        """UPDATE claims SET remote = 0, remote_reasons = NULL, remote_source = NULL
        WHERE remote_source = ?""",
        [source],
    ).rowcount:
        for predicate in predicates.everything(db):
            settle(db, predicate)


def _part_aliases(db: Connection, predicate: Predicate) -> None:
    """A rejected alias stands alone, and so does an accepted one whose fact is rejected.

    A verdict on the name under which the fact is shown is the fact's own, whatever its key.
    """
    belongs = """iif(EXISTS (
        SELECT 1 FROM verdicts own JOIN claims head ON head.predicate_id = ?1
        WHERE own.predicate = ?2 AND own.key = claims.key AND head.key = claims.alias_of
        AND own.text != head.subject || coalesce(char(9) || head.object, '') COLLATE NOCASE
        AND (NOT own.accepted OR EXISTS (
            SELECT 1 FROM verdicts WHERE predicate = ?2 AND key = head.key AND NOT accepted))
        ), key, coalesce(alias_of, key))"""
    db.execute(
        f"""UPDATE claims SET fact_key = {belongs}
        WHERE predicate_id = ?1 AND (alias_of IS NOT NULL OR fact_key != key)
        AND fact_key != {belongs}""",
        [predicate.id, predicate.name],
    )


def _join_same(db: Connection, predicate: Predicate) -> None:
    """Fold a fact into the one that a person said it is the same as, unless that is rejected."""
    rows = db.execute(
        """SELECT key, meant FROM verdicts v WHERE predicate = ?1 AND accepted AND meant IS NOT NULL
        AND NOT EXISTS (SELECT 1 FROM verdicts WHERE predicate = ?1 AND key = v.meant
            AND NOT accepted) ORDER BY rowid""",
        [predicate.name],
    )
    head = "(SELECT fact_key FROM claims WHERE predicate_id = ?1 AND key = ?{})"
    db.executemany(
        f"""UPDATE claims SET fact_key = coalesce({head.format(3)}, fact_key)
        WHERE predicate_id = ?1 AND fact_key = {head.format(2)}""",
        [(predicate.id, *row) for row in rows.fetchall()],
    )


def regroup(db: Connection, predicate: Predicate) -> None:
    """Give each verdict a claim, and let verdicts part and join the facts."""
    for key, (spelling, _) in verdicts(db, predicate).items():
        claim(db, predicate, key, spelling)
    _part_aliases(db, predicate)
    _join_same(db, predicate)


def settle(db: Connection, predicate: Predicate, key: str | None = None) -> list[tuple[str, float]]:
    """Turn scores and verdicts into probabilities. Returns the newly believed facts."""
    values = {"id": predicate.id, "name": predicate.name, "key": key, "believed": BELIEVED}
    where = "predicate_id = :id" + (" AND key = :key" if key else "")
    score = "logistic(local + remote + taught)"
    db.execute(
        f"UPDATE claims SET probability = {score} WHERE {where} AND probability IS NOT {score}",
        values,
    )
    verdicts = db.execute(
        """SELECT accepted, c.predicate_id, fact_key FROM verdicts v
        CROSS JOIN claims c ON c.predicate_id = :id AND c.key = v.key
        WHERE predicate = :name ORDER BY v.rowid""",
        values,
    ).fetchall()
    db.executemany("UPDATE claims SET probability = ? WHERE predicate_id = ? AND key = ?", verdicts)
    changed = db.execute(
        f"""UPDATE claims
        SET believed_at = iif(believed_at IS NULL, strftime('%Y-%m-%dT%H:%M:%SZ'), NULL)
        WHERE {where}
        AND (believed_at IS NULL) = coalesce(probability >= :believed AND key = fact_key, 0)
        RETURNING subject || coalesce(' / ' || object, ''), probability, believed_at""",
        values,
    )
    return [(name, probability) for name, probability, since in changed if since]


def verdicts(db: Connection, predicate: Predicate) -> dict[str, tuple[str, bool]]:
    """The spelling that each verdict was given for and whether it accepts, by key."""
    rows = db.execute(
        "SELECT key, text, accepted FROM verdicts WHERE predicate = ? ORDER BY key",
        [predicate.name],
    )
    return {key: (text, bool(accepted)) for key, text, accepted in rows}
