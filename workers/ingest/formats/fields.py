"""A record's fields, found by names that are written as people vary them."""

import json
from collections.abc import Iterable, Mapping

from workers.ingest.formats.tables import column_key
from workers.ingest.streams import Input

MAX_CHARACTERS = 10_000  # of a kept value


def value_of(record: Mapping[str, object], name: str) -> object:
    """A field's value, or None. "meta.date" also finds `date` inside `meta`."""
    if name in record:
        return record[name]
    key = column_key(name)
    found = next((value for field, value in record.items() if column_key(field) == key), None)
    if found is None and "." in name:
        outer, _, inner = name.rpartition(".")
        if isinstance(nested := value_of(record, outer), dict):
            return value_of(nested, inner)
    return found


def gathered(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """A record from names and values, where a name may come more than once."""
    record: dict[str, list[str]] = {}
    for name, value in pairs:
        record.setdefault(column_key(name), []).append(value)
    return record


def _written(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(_written, value)))
    if value is None or value != value:  # pandas writes NaN for an empty cell
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def kept(source: Input, record: Mapping[str, object]) -> dict[str, str]:
    """Those of the source's `keep_fields` that a record has, as text."""
    values = ((name, _written(value_of(record, name))) for name in source.keep_fields)
    return {name: value[:MAX_CHARACTERS] for name, value in values if value}
