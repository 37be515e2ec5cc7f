"""A finished project whose documents try to be more than text, shared by the tests of output."""

import json
from contextlib import closing

from storage import database
from storage.focus import events, predicates
from tests.conftest import Project
from workers.focus import kinds
from workers.focus.events.spec import EventSpec

ESCAPE = "\x1b]0;owned\x07\x9b2J"
MARKUP = "</script><img src=x onerror=document.title='owned'><!--"
FORMULA = "=HYPERLINK(A1);@SUM(1)"
DOCUMENTS = [
    {
        "id": FORMULA,
        "title": MARKUP + ESCAPE,
        "url": "javascript:document.title='owned'",
        "text": f"=1+1 😀 {MARKUP} {ESCAPE} in cities such as Graz and Malmö.",
    },
    {
        "id": "trams",
        "title": "Trams",
        "url": "https://example.org/trams",
        "text": "Trams run in cities such as St. Louis and Lyon. Saint Louis is a city by a river."
        " Lyon is the capital of Gaul. Countries such as Gaul and Peru trade.",
    },
]
CONFIG = """
[classes.City]
[classes.Country]
[relations.CapitalOf]
subject = "City"
object = "Country"
labels = ["capital of"]
[[sources]]
kind = "corpus"
path = "docs"
"""


def finished(folder):
    project = Project(folder)
    project.write("config.toml", CONFIG)
    project.write("docs/a.jsonl", "\n".join(map(json.dumps, DOCUMENTS)))
    project.write("docs/\x1b[31m[red].jsonl", json.dumps({ESCAPE: 1}))
    project.log = project.run("start", "--until-idle").stderr
    project.run("accept", "City", "St. Louis", FORMULA, MARKUP)
    project.run("reject", "City", "Lyon")
    _add_event(project)
    return project


def _add_event(project):
    """Stored as the event worker would, so that these tests need no parser."""
    with closing(database.connect(project.db)) as db, database.transaction(db):
        pattern = "Arg1 kill PERSON"
        spec = EventSpec(seeds=(pattern,))
        predicate = predicates.put(db, "Die", "event", spec, "command")
        arguments = json.dumps([["Arg1", FORMULA, "PERSON", 0]])
        row = (1, 2, 500, f"{MARKUP} killed two.", "killed", 501 + len(MARKUP), pattern, 0.95)
        trigger = events.Trigger(*row, arguments, json.dumps([pattern]), "[]", "actual", 1)
        events.put(db, predicate, [trigger])
        kinds.of(predicate).settle(db, predicate)
