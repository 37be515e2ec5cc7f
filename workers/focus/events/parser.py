"""Running spaCy over text, one sentence at a time, as the index splits it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from storage.errors import UnavailableError
from storage.focus.mentions import Mention
from storage.focus.parses import Span, can_parse
from storage.focus.trees import Leaf, Tree
from storage.index.tokens import sentences
from workers.focus.events import roles, wordnet
from workers.focus.events.nouns import lemma_of
from workers.focus.events.resources import Resources

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BATCH = 64


class Parsed(NamedTuple):
    """Some sentences of one text."""

    mentions: list[Mention]
    trees: list[Tree]


@lru_cache(maxsize=1)
def pipeline(model: Path) -> "Language":
    import spacy

    try:
        return spacy.load(model, exclude=["senter"])
    except Exception as error:  # A damaged model fails in many ways, none of them a text's fault.
        raise UnavailableError(f"spaCy cannot load the model in {model}: {error}") from error


def analyse(model: Path, texts: Sequence[str]) -> Iterator["Doc"]:
    """Parse texts, each as one sentence."""
    nlp = pipeline(model)

    def whole(text: str) -> "Doc":
        doc = nlp.make_doc(text)
        for token in doc[1:]:
            token.is_sent_start = False
        return doc

    return iter(nlp.pipe(map(whole, texts), batch_size=_BATCH))


def _recognise_surnames(docs: Sequence["Doc"]) -> None:
    """After "Joseph Hooker", a bare "Hooker" is a person, whatever the model made of it."""
    entities = [entity for doc in docs for entity in doc.ents]
    surnames = {one[-1].text for one in entities if one.label_ == "PERSON" and len(one) > 1}
    for entity in entities:
        if len(entity) == 1 and entity.text in surnames:
            entity[0].ent_type_ = "PERSON"


def tree_of(doc: "Doc", start: int) -> Tree:
    """A parsed sentence as it is stored."""
    leaves = tuple(
        Leaf(
            token.idx,
            token.text,
            lemma_of(token),
            token.tag_,
            token.pos_,
            token.dep_,
            token.head.i,
            token.ent_type_,
            token.ent_iob_ == "I",
        )
        for token in doc
    )
    return Tree(start, doc.text, leaves)


def parse(resources: Resources, passages: Sequence[tuple[str, Sequence[Span]]]) -> list[Parsed]:
    """Parse some sentences of each of some texts."""
    lexicon, found = wordnet.load(resources.wordnet), []
    texts = [text[start:end] for text, spans in passages for start, end in spans]
    parsed = analyse(resources.model, texts)
    for _, spans in passages:
        docs = list(islice(parsed, len(spans)))
        _recognise_surnames(docs)
        placed = [(doc, start) for doc, (start, _) in zip(docs, spans, strict=True)]
        mentions = [one for doc, start in placed for one in roles.mentions(doc, start, lexicon)]
        found.append(Parsed(mentions, [tree_of(doc, start) for doc, start in placed]))
    return found


def parse_whole(resources: Resources, texts: Sequence[str]) -> list[Parsed]:
    """Parse every sentence of some texts that need not be in any index."""
    spans = ([(one.start, one.end) for one in sentences(text)] for text in texts)
    fitting = (list(filter(can_parse, some)) for some in spans)
    return parse(resources, list(zip(texts, fitting, strict=True)))
