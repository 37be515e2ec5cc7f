"""Relations through the command: learned wordings, rivals, seeds, verdicts and updates."""

import json

import pytest

from tests.conftest import Project

CITIES = [f"{a}{b}ton" for a in ("Al", "Bre", "Cor", "Dun") for b in ("by", "ver", "ling", "mer")]
LANDS = [city[:-3] + "ia" for city in CITIES]
CONFIG = """
[classes.City]
[classes.Country]
[relations.CapitalOf]
subject = "City"
object = "Country"
labels = ["capital of"]
"""


def write_atlas(project, config=CONFIG):
    """Sixteen invented lands. The last one's capital is never called a capital."""
    project.write("config.toml", config)
    for n, (city, land) in enumerate(zip(CITIES, LANDS, strict=True)):
        lines = [
            f"{city} is a city. Trains serve cities such as {city}. They love the city of {city}.",
            f"{land} is a country. Rain falls on {land} and other countries.",
            f"Countries such as {land} export wool. {land} is governed from {city}.",
            *(
                f"{city} sells fish to {LANDS[n - k]} in year {year}."
                for k in (1, 2)
                for year in (1, 2)
            ),
        ]
        if city != CITIES[-1]:
            lines.append(f"{city} is the capital of {land}. We saw {land}'s capital, {city}.")
        project.write(f"atlas/{n}.txt", "\n".join(lines))


def likely(project):
    return sorted(project.sql("SELECT subject, object FROM relations WHERE probability > 0.5"))


def test_a_wording_is_learned_and_finds_a_pair_that_the_label_misses(project):
    write_atlas(project)
    project.finish("--corpus", "atlas")
    assert likely(project) == sorted(zip(CITIES, LANDS, strict=True))
    query = "SELECT rule FROM relation_evidence WHERE subject = ? AND object = ?"
    [(rule,)] = project.sql(query, CITIES[-1], LANDS[-1])
    [(asked, precision)] = project.sql("SELECT query, weight FROM rules WHERE text = ?", rule)
    assert "governed from X" in rule and "governed from" in asked and precision > 0.5
    explained = project.json("explain", "CapitalOf", f"{CITIES[0]} / {LANDS[0]}")
    assert explained["probability"] > 0.9
    assert f"{CITIES[0]} is the capital of {LANDS[0]}." in json.dumps(explained)
    total = sum(reason["weight"] for reason in explained["reasons"])
    assert total == pytest.approx(explained["log_odds"], abs=0.05)

    project.write(
        "CapitalOf.tsv", "".join(f"{c}\t{n}\n" for c, n in zip(CITIES, LANDS, strict=True))
    )
    assert "CapitalOf" in project.run("evaluate", "--gold", "CapitalOf.tsv").stdout

    project.run("reject", "CapitalOf", f"{CITIES[0]} / {LANDS[0]}")
    project.finish()
    query = "SELECT probability FROM relations WHERE subject = ? AND object = ?"
    assert project.sql(query, CITIES[0], LANDS[0]) == [(0,)]


def test_seed_pairs_teach_when_the_label_never_occurs(project):
    seeds = json.dumps(list(zip(CITIES[:4], LANDS, strict=False)))
    write_atlas(project, CONFIG.replace("capital of", "seat of") + f"seeds = {seeds}")
    project.finish("--corpus", "atlas")
    assert likely(project) == sorted(zip(CITIES, LANDS, strict=True))


def test_the_papers_methods_serve_too_though_they_record_no_occurrences(project):
    write_atlas(project, '[assessor]\nmethod = "single"\n' + CONFIG)
    project.finish("--corpus", "atlas")
    assert project.sql("SELECT * FROM occurrences") == []
    found = project.sql("SELECT subject, object FROM relation_evidence WHERE rule LIKE '%capital%'")
    assert set(found) == set(zip(CITIES[:-1], LANDS, strict=False))


def test_a_few_new_documents_are_read_with_the_stored_rules(project):
    write_atlas(project)
    filler = "".join(f"{n:0999}\n" for n in range(5200))  # A small corpus always trains again.
    project.write("atlas/filler.txt", filler)
    project.finish("--corpus", "atlas")
    query = "SELECT mentions, probability FROM relations WHERE subject = ? AND object = ?"
    [(_, before)] = project.sql(query, CITIES[-1], LANDS[-1])
    lines = [
        f"{LANDS[3]} is governed from {CITIES[3]} to this day.",
        f"We know that {CITIES[-1]} is the capital of {LANDS[-1]}.",
        f"Some say that {CITIES[5]} is the capital of {LANDS[9]}.",
    ]
    project.write("atlas/new.txt", "\n".join(lines))
    log = project.finish()
    (assessed,) = [e for e in log if e["event"] == "assessed" and e["focus"] == "CapitalOf"]
    assert not assessed["trained"]
    [(mentions, probability)] = project.sql(query, CITIES[3], LANDS[3])
    assert mentions == 4 and probability > 0.9
    [(mentions, probability)] = project.sql(query, CITIES[-1], LANDS[-1])
    assert mentions == 2 and probability > before
    [(_, probability)] = project.sql(query, CITIES[5], LANDS[9])
    assert probability < 0.5  # Both names have a better partner in the older documents.


CLINIC = """
[classes.Drug]
[classes.Disease]
[relations.Causes]
subject = "Drug"
object = "Disease"
[relations.R2]
subject = "Drug"
object = "Disease"
seeds = ["[Drug: Zorin] relieves [Disease: flu]."]
[relations.Interacts]
subject = "Drug"
object = "Drug"
labels = ["interacts with"]
symmetric = true
[relations.Inhibits]
subject = "Drug"
object = "Drug"
[relations.Binds]
subject = "Disease"
object = "Disease"
"""
NOTES = """We list drugs such as aspirin, lithium, heparin, quinine and warfarin.
We list diseases such as anemia, asthma, gout, malaria and eczema.
Aspirin causes asthma and gout.
Lithium triggers eczema.
Heparin conceals eczema.
It is a myth that warfarin causes malaria.
Malaria is relieved by quinine.
Heparin is inhibited by lithium.
Warfarin interacts with aspirin.
An interaction between aspirin and warfarin is well known."""


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """A few sentences, judged with the encoder. One of them stands in two files."""
    project = Project(tmp_path_factory.mktemp("clinic"), encoder=True)
    project.write("config.toml", CLINIC)
    project.write("notes/a.txt", NOTES)
    for name in "bc":
        project.write(f"notes/{name}.txt", f"Note {name}.\nAs we all know, warfarin causes anemia.")
    project.write("notes/d.txt", "Note d.\nAs we all know, quinine causes anemia.")
    project.finish("--corpus", "notes")
    return project


def pairs(project, name):
    rows = project.json("facts", name, "--min-probability", 0)
    return {f"{row['subject']} {row['object']}".lower(): row["probability"] for row in rows}


def test_one_plain_statement_is_enough_and_a_myth_is_nothing(clinic):
    found = pairs(clinic, "Causes")
    assert min(found["aspirin asthma"], found["aspirin gout"]) > 0.9
    assert found.get("warfarin malaria", 0) < 0.5
    assert clinic.sql("SELECT * FROM relation_evidence WHERE sentence LIKE '%myth%'") == []


def test_a_verb_counts_by_its_meaning(clinic):
    found = pairs(clinic, "Causes")
    assert found["lithium eczema"] > 0.5 > found.get("heparin eczema", 0)


def test_a_copied_sentence_is_shown_twice_and_counts_once(clinic):
    copied, single = (
        clinic.json("explain", "Causes", d, "anemia") for d in ("warfarin", "quinine")
    )
    assert (copied["mentions"], single["mentions"]) == (2, 1)
    repetition = [
        [reason for reason in one["reasons"] if "how often" in reason["text"]]
        for one in (copied, single)
    ]
    assert repetition[0] == repetition[1] != []


def test_an_example_sentence_defines_a_relation(clinic):
    found = pairs(clinic, "R2")
    assert max(found, key=found.get) == "quinine malaria" and found["quinine malaria"] > 0.9
    assert found.get("aspirin asthma", 0) < 0.5  # Another relation's rule states it.
    arguments = ["focus", "add", "R3", "--subject", "Drug", "--object", "Disease"]
    assert "must mark one subject" in clinic.run(*arguments, "--seed", "Zorin", status=2).stderr


def test_a_symmetric_pair_is_one_row_whichever_way_it_is_named(clinic):
    assert [pair for pair, p in pairs(clinic, "Interacts").items() if p > 0.5] == [
        "aspirin warfarin"
    ]
    assert clinic.json("explain", "Interacts", "warfarin / aspirin")["mentions"] == 2


def test_a_pair_within_one_class_keeps_its_direction(clinic):
    found = pairs(clinic, "Inhibits")
    assert found["lithium heparin"] > 0.8 and found.get("heparin lithium", 0) < 0.1


def test_status_says_when_the_label_matches_nothing(clinic):
    assert (
        "No sentence links a known Disease and Disease with 'binds'" in clinic.run("status").stdout
    )
