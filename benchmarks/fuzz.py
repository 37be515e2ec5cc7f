"""Coverage-guided fuzzing of cleaning, tokens, sentences, patterns, seeds and noun phrases.

    pip install atheris
    python -m benchmarks.fuzz -max_total_time=60 -timeout=5

Any libFuzzer option may follow. A crash, a broken invariant or a slow input ends the run, and the
input is saved in the working directory.
"""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["storage", "workers"]):
    from storage.index.tokens import sentences, tokenize
    from storage.ingest.documents import Document
    from workers.focus.events.notation import as_pattern
    from workers.ingest.cleaning import clean
    from workers.ingest.wrapping import unwrap
    from workers.language import hedges, variants
    from workers.language.inflect import default_label, plural, singular
    from workers.language.matcher import Matcher
    from workers.language.names import key
    from workers.language.rules import instantiate, parse

# Random bytes seldom spell a pattern, so each byte can also stand for a word.
WORDS = """city cities Cities such as and or other the The a is was are of including like called in
    , . ( ) “ ” ; : 's / – Lyon Graz de Inc. C. A/B fever yellow kill 2 It not which well one
    founded largest director & Co al last year if that myth ? CITIES SUCH AS And""".split()
TEMPLATE = "{label} {labels} {item} {names} {title} {list} ... [...] [,] a|the of is".split()
MARKS = [*"[]12,-.¹²⁺ <>&;\xadﬁ\n", "Graz", "<sup>", "</sup>", "<i>", "<p>", "&amp;", "&#246;"]
MATCHER = Matcher(instantiate(["city"]))


def spell(data, words):
    return [words[byte % len(words)] for byte in data]


def check_matcher(matcher, tokens):
    for hit in matcher.extract(tokens):
        assert 0 <= hit.start < hit.end <= len(tokens) and key(hit.name)
    assert all(0 <= aside.start < aside.end <= len(tokens) for aside in matcher.set_aside(tokens))
    hedges.of_statement(tokens, len(tokens) // 2, len(tokens))


def check_text(data):
    text = data.decode(errors="replace")
    found = sentences(text + " ")
    assert "".join(tokenize(text)) == "".join(token for one in found for token in one.tokens)
    for sentence in found:
        assert 0 <= sentence.start < sentence.end <= len(text)
        check_matcher(MATCHER, sentence.tokens)
    assert key(text)
    for seed in (text, "Arg1 " + text, f"Arg0 {text} PERSON"):
        pattern = as_pattern(seed)
        assert not pattern or as_pattern(pattern) == pattern
    singular(plural(default_label(text)))
    variants.plurals(text[:100] + "x")
    with suppress(ValueError):
        parse(text)


def check_words(data):
    check_matcher(MATCHER, spell(data, WORDS))


def check_template(data):
    try:
        rules = instantiate(["city"], [" ".join(spell(data[:5], TEMPLATE))])
    except ValueError:
        return
    check_matcher(Matcher(rules[-1:]), spell(data[5:], WORDS))


def check_cleaning(data):
    text = "".join(spell(data, MARKS))
    assert len(unwrap(text)) == len(text)
    assert all(one.start < one.end <= len(text) for one in sentences(text))
    kept = clean(Document("", text), verbatim=True).text
    assert all(new in (old, " ") for old, new in zip(text, kept, strict=True))
    cleaned = clean(Document("", text, pages=tuple(range(len(text) + 1))))
    assert list(cleaned.pages) == sorted(cleaned.pages) and cleaned.pages[-1] == len(cleaned.text)


CHECKS = [check_cleaning, check_text, check_words, check_words, check_template]

if __name__ == "__main__":
    atheris.Setup(sys.argv, lambda data: data and CHECKS[data[0] % len(CHECKS)](data[1:]))
    atheris.Fuzz()
