"""Rules applied to sentences: what they must find, and what they must leave alone."""
# ruff: noqa: E501

import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.index.tokens import sentences
from workers.language.matcher import Matcher
from workers.language.rules import instantiate


@cache
def matcher(label, *patterns):
    return Matcher(instantiate([label], patterns))


def extract(label, text, *patterns):
    found = matcher(label, *patterns).extract
    return [hit for sentence in sentences(text) for hit in found(sentence.tokens)]


def table(text):
    """Rows of `label | sentence | name; name`."""
    rows = [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]
    return [(label, text, names.split("; ") if names else []) for label, text, names in rows]


FOUND = """
city | We fly to cities such as Salt Lake City and Ho Chi Minh City. | Salt Lake City; Ho Chi Minh City
island | Ferries serve Greek islands, for example Naxos and Paros. | Naxos; Paros
city | Cities such as Graz | Graz
city | Others agreed, and cities such as Graz followed. | Graz
city | Many cities, e.g. Lyon and St. Louis, run trams. Fares are low. | Lyon; St. Louis
city | We compared cities in Europe such as Lyon and Graz. | Lyon; Graz
city | Tartu is a city in Estonia. | Tartu
city | Rents rose in cities such as Austin, Texas, and Portland, Oregon. | Austin; Portland
city | Rents rose in cities like Austin, Texas; Salem, Oregon; and Reno, Nevada. | Austin; Salem; Reno
city | Rents rose in cities such as Austin, Texas. | Austin
city | In cities such as Lyon and Graz, Germans are rare. | Lyon; Graz
city | In cities such as Lyon, trams are common. | Lyon
city | Cities such as Lyon bustle. | Lyon
city | He saw such old cities as Rio de Janeiro and Frankfurt am Main. | Rio de Janeiro; Frankfurt am Main
city | Trams run in Lyon, Graz, The Hague and other large cities. | Lyon; Graz; The Hague
city | In France, Lyon and other cities have trams. | Lyon
city | It links the cities of Leeds and York. | Leeds; York
city | The port city of Aden lies south. | Aden
city | Riga (Latvian: Rīga (listen)) is the capital and largest city of Latvia. | Riga
city | Austin, Texas is a city. | Austin
city | Founded in 1200, Riga is a busy city. | Riga
city | They reached Tartu, a small city in Estonia. | Tartu
city | They built a city called Akhetaten. | Akhetaten
city | Its largest city, Lagos, is on the coast. | Lagos
city | Leeds and York are cities in England. | Leeds; York
film | "Who Is He?" is a film. | Who Is He?
country | They toured countries such as Chile last year. | Chile
country | It is true that Peru is a country, if a dry one. | Peru
country | If you visit countries such as Peru, do not rush. | Peru
country | They are not visiting countries such as Peru. | Peru
country | AID WENT TO COUNTRIES SUCH AS CHILE AND SOUTH AFRICA. | CHILE; SOUTH AFRICA
country | Mr Lee Visited Peru And Other Countries | Peru
firm | Firms such as Marsh, Dunn and Co and Webb, Ames & Co. lost. | Marsh, Dunn and Co; Webb, Ames & Co.
firm | It sued Marsh, Dunn and Co and other firms. | Marsh, Dunn and Co
painter | We saw van Gogh and other painters. | van Gogh
disease | We saw diseases such as measles and hepatitis B. Nurses were few. | measles; hepatitis B
disease | We saw diseases such as diabetes insipidus and herpes zoster. | diabetes insipidus; herpes zoster
disease | We saw diseases including, but not limited to, scabies and anthrax. | scabies; anthrax
species | The kea is a species of parrot, and Nestor is a species too. | Nestor
mango | We grow mangoes such as Kent, and mangos such as Keitt. | Kent; Keitt
werewolf | Tales tell of werewolves such as Lycaon. | Lycaon
organisation | It funds organizations such as Oxfam. | Oxfam
tumor | They cut out tumours such as gliomas. | gliomas
DOG | We breed dogs such as beagles. | beagles
nsaid | They took NSAIDs such as ibuprofen. | ibuprofen
city | We saw cities such as Inns\xadbruck, Malm&#246; and Shef\ufb01eld. | Innsbruck; Malmö; Sheffield
country | Aid reached countries such as Trinidad and Tobago, Chile and Peru. | Trinidad and Tobago; Chile; Peru
country | It went to countries like Chile, Antigua and Barbuda, and Peru. | Chile; Antigua and Barbuda; Peru
country | Andorra (Catalan), officially the Principality of Andorra, is a landlocked country. | Andorra
country | He saw countries including the Netherlands and the Republic of Ireland. | Netherlands; Republic of Ireland
programming language | She writes programming languages such as Fortran77/Lua/Go daily. | Fortran77; Lua; Go
programming language | She knows programming languages such as PL/SQL and C/C++. | PL/SQL; C; C++
programming language | She knows programming languages such as C++, C# and Objective-C. | C++; C#; Objective-C
programming language | She knows programming languages such as Java and C. | Java; C
film | He loves films such as Gone with the Wind and The Lord of the Rings. | Gone with the Wind; The Lord of the Rings
film | He loves films such as "Jaws" and "Alien". | Jaws; Alien
film | He loves films such as "Jaws," "Up" (2009) and Scott's "Alien." | Jaws; Up; Alien
film | "Jaws" is a 1975 American thriller film directed by Steven Spielberg. | Jaws
film | She was in the 1979 film "Alien". | Alien
actor | She married actor Tom Hanks in 1988. | Tom Hanks
actor | Ann Lee (born 1950) is an American singer, writer and actor. | Ann Lee
actor | Ann Lee is an actor and film producer. | Ann Lee
disease | They fight diseases such as malaria and yellow fever. | malaria; yellow fever
disease | Diseases such as Lyme disease, AIDS and Alzheimer's disease cause harm. | Lyme disease; AIDS; Alzheimer's disease
disease | Diseases such as hepatitis B and type 2 diabetes are common. | hepatitis B; type 2 diabetes
disease | It is used to treat yellow fever, cholera and other diseases. | yellow fever; cholera
drug | Drugs such as imatinib (Gleevec) and 5-fluorouracil were given. Imatinib is a drug. | imatinib; 5-fluorouracil; Imatinib
drug | They prescribe drugs such as statins. | statins
statin | Statins such as atorvastatin are cheap. | atorvastatin
company | Companies such as Acme Inc. grew. Acme and other companies hired. | Acme Inc.; Acme
company | We sued companies such as Acme, Inc., eBay and Procter & Gamble. | Acme, Inc.; eBay; Procter & Gamble
country | Trinidad and Tobago is an island country. | Trinidad and Tobago
city | It has cities such as Lyon in France and Graz in Austria. | Lyon; Graz
city | They sacked cities such as Aquileia and headed for Rome. | Aquileia
city | Douglas, the largest town and city of the island, grew. | Douglas
film | His films include the historical epic "Heat" and "Ali". | Heat; Ali
actor | He hired actors such as Ann Lee and newcomer Bo Ek. | Ann Lee; Bo Ek
disease | They study diseases like Guillain–Barré syndrome. | Guillain–Barré syndrome
state | Many states, including Iowa, Ohio and Utah, and the Canadian province of Quebec. | Iowa; Ohio; Utah
city | Bombs hit the northern city of Kirkuk Friday. | Kirkuk
holiday | Shops shut on holidays such as Good Friday. | Good Friday
language | He used languages such as Java and C. ALGOL came first. | Java; C
head of state | He met heads of state such as Charles de Gaulle. | Charles de Gaulle
"""
NOT_FOUND = """
form | The form of Lyon changed. |
city | It is a city with many parks. |
city | Cities such as these are expensive. |
city | Cities such as |
city | such as cities |
city | Tartu is not a city. |
city | It is a myth that Kallio is a city. |
city | If Kallio is a city, so be it. |
city | They failed to show that Kallio and Espoo are cities. |
city | Places that are not real cities, such as Kallio, were left out. |
country | He left the country Mr Lee said |
city | The capital of France is a city. |
city | Kallio is a district of the city. |
city | He toured cities in countries such as Peru. |
city | He toured the cities of Europe. |
city | They met at Mexico City Airport. |
city | City Hall was closed. |
film | She met film director Ann Lee. |
film | Ann Lee is a film and television actor. |
film | In the film Bond is captured. |
city | After the Thirty Years War, the city was rebuilt. |
city | It is the largest city of Peru. |
film | It was the last film Welles made. |
disease | He died of the disease, June 10, 1914. |
disease | It cures bacterial and other diseases. |
film | The sequel is a film about dogs. |
country | Ann Lee is a country music singer. |
country | Ann Lee is the country's best singer. |
"""


@pytest.mark.parametrize(("label", "text", "names"), table(FOUND) + table(NOT_FOUND))
def test_a_sentence_gives_exactly_its_instances(label, text, names):
    assert [hit.name for hit in extract(label, text)] == names


def test_each_instance_has_its_kind_offsets_and_rule():
    hits = extract("film", 'We saw films such as "Jaws", Star Wars and "Up".')
    assert [(hit.kind, hit.start, hit.end) for hit in hits] == [
        ("title", 6, 7),
        ("name", 9, 11),
        ("title", 13, 14),
    ]
    assert {hit.rule.text for hit in hits} == {"films such as X"}
    assert [hit.kind for hit in extract("scientist", "Scientists such as physicists agree.")] == [
        "term"
    ]


@pytest.mark.parametrize(
    ("label", "text", "aliases"),
    [
        ("drug", "Drugs such as imatinib (Gleevec) were given.", ("Gleevec",)),
        ("drug", "Imatinib (Gleevec) is a drug.", ("Gleevec",)),
        ("disease", "It causes diseases like multiple sclerosis (MS).", ("MS",)),
        ("city", "We saw cities like Mumbai (formerly Bombay).", ("Bombay",)),
        ("city", "We saw cities like Lyon (France).", ()),
        ("film", 'We saw films like "Jaws" (1975).', ()),
    ],
)
def test_parentheses_give_an_alias_only_when_they_rename(label, text, aliases):
    assert [hit.aliases for hit in extract(label, text)] == [aliases]


def test_only_the_longest_label_gets_a_mention():
    (sentence,) = sentences("It lies in the U.S. state of Ohio.")
    hits = Matcher(instantiate(["state", "U.S. state"])).extract(sentence.tokens)
    assert [(hit.name, hit.rule.text) for hit in hits] == [("Ohio", "the U.S. state of X")]


def test_a_users_pattern_extends_the_generic_ones():
    pattern = "{names} rank|ranked among [the] ... {labels}"
    text = "Lyon and Graz ranked among the greenest cities."
    assert extract("city", text) == []
    assert [hit.name for hit in extract("city", text, pattern)] == ["Lyon", "Graz"]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("cities such as {items}", "needs exactly one {label}"),
        ("{labels} such as X", "needs exactly one of {item}"),
        ("{labels} like {things}", "only these can stand in braces"),
        ("{labels} [such as] {items}", "without spaces"),
        ("{labels} such ... as {items}", "only between the label"),
        ("{labels} " + "a|b " * 12 + "{items}", "1000 wordings"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        instantiate(["city"], [pattern])


PIECES = """city cities Cities such as and or other the The a is was of including like called in , . ( )
    “ ” ; : 's / – Lyon Graz de Inc. C. A/B / fever yellow kill 2 It not which well""".split()


@settings(max_examples=1000)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25),
    st.integers(0, 25),
    st.sampled_from(["cities such as", "and other cities", "is a city", "the city of", ", a city"]),
)
def test_any_tokens_give_names_that_lie_inside_the_sentence(tokens, at, cue):
    tokens[at:at] = cue.split()
    for hit in matcher("city").extract(tokens):
        assert 0 <= hit.start < hit.end <= len(tokens)
        assert hit.name.strip()
        assert hit.name.replace(" ", "") in "".join(tokens[hit.start : hit.end])


NAMES = st.sampled_from(["Lyon", "Salt Lake City", "St. Louis", "Rio de Janeiro", "Łódź", "C++"])


@given(
    st.lists(NAMES, min_size=3, max_size=6, unique=True), st.sampled_from([" and", ", and", " or"])
)
def test_a_list_is_read_whole_in_both_directions(names, last):
    forward = f"We saw cities such as {', '.join(names[:-1])}{last} {names[-1]}."
    backward = f"We saw {', '.join(names)}{last} other cities."
    assert [hit.name for hit in extract("city", forward)] == names
    assert [hit.name for hit in extract("city", backward)] == names


@given(
    st.lists(
        st.sampled_from("{label} {labels} {item} {list} ... [...] [,] a|b of [ | {".split()),
        max_size=6,
    )
)
def test_any_template_is_either_refused_or_usable(parts):
    try:
        rules = instantiate(["city"], [" ".join(parts)])
    except ValueError as error:
        assert "a good one is" in str(error)
    else:
        assert len({rule.text for rule in rules}) == len(rules)
        assert Matcher(rules).extract(["cities", "like", "Graz"])[0].name == "Graz"
