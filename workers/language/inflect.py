"""English plurals, singulars and verb forms, by rule and a short table of exceptions."""

import re
from typing import NamedTuple


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


_IRREGULAR = _pairs(
    """alga:algae alumnus:alumni appendix:appendices axis:axes bacillus:bacilli bacterium:bacteria
    cactus:cacti calf:calves child:children codex:codices corpus:corpora criterion:criteria
    curriculum:curricula datum:data echo:echoes elf:elves embargo:embargoes foot:feet fungus:fungi
    genus:genera goose:geese half:halves hero:heroes hoof:hooves knife:knives larva:larvae
    leaf:leaves life:lives loaf:loaves locus:loci louse:lice matrix:matrices medium:media
    midwife:midwives mosquito:mosquitoes mouse:mice nebula:nebulae nucleus:nuclei ox:oxen
    person:people phenomenon:phenomena phylum:phyla potato:potatoes quiz:quizzes radius:radii
    scarf:scarves shelf:shelves spectrum:spectra stimulus:stimuli stratum:strata
    superhero:superheroes taxon:taxa thief:thieves tomato:tomatoes tooth:teeth tornado:tornadoes
    torpedo:torpedoes vertebra:vertebrae vertex:vertices veto:vetoes volcano:volcanoes wife:wives
    wolf:wolves"""
)
_UNCHANGED = frozenset(
    """aircraft barracks bison cattle chassis corps deer equipment firmware fish furniture hardware
    headquarters hovercraft information livestock malware means moose music news offspring
    ransomware reindeer salmon series sheep software spacecraft species spyware subspecies swine
    trout watercraft""".split()
)
# Nouns that only look like plurals.
_UNCHANGED |= frozenset(
    """ascites asbestos bellows biceps billiards caries chaos christmas cosmos crossroads diabetes
    ethos faeces feces forceps gallows hummus herpes kudos measles molasses mumps pathos rabies
    rickets scabies shingles triceps""".split()
)
# Irregular nouns that also end compounds: "werewolf", "grandchild".
_LAST_PARTS = "child foot goose hero hoof knife leaf loaf mouse person shelf thief tooth wife wolf"
# Plurals that the rules of `singular` would get wrong, given by their singulars.
_PLAIN = """ache alias atlas avalanche bias brownie bus cache calorie campus canvas census chorus
    circus cookie gas genie headache iris lens menu metropolis movie niche octopus pancreas pie
    prairie quiche rhinoceros rookie sinus ski smoothie status tie virus walrus zombie""".split()
_NOT_MEN = ("human", "german", "roman", "shaman", "talisman", "ottoman", "caiman")
_HARD_CH = ("arch", "epoch", "stomach", "tech", "loch", "czech", "eunuch")
# Four letters or more that can be read as a word, unlike "SSRI" and "HTML".
_SPEAKABLE = re.compile(
    r"(?=.{4})(?:[CPSTW]H|S?[CPT]?[LR]?|[BFG][LR]|DR|S[KMNQW]|[B-Z])[AEIOUY][A-Z]*(?<![^AEIOUY]{4})"
    r"|[AEIOU][A-Z]{3,}"
)
_AFTER_HEAD = frozenset("of in for at on to with by from".split())


def head_index(words: list[str]) -> int:
    """Which word of a label is its head noun: the last, or the one before a preposition."""
    return next(
        (i - 1 for i in range(1, len(words) - 1) if words[i] in _AFTER_HEAD), len(words) - 1
    )


def _cased_like(word: str, model: str) -> str:
    return word.capitalize() if model[:1].isupper() else word


def _add_s(word: str) -> str:
    lower = word.lower()
    if re.search(r"(?:[^aeiou]|qu)y$", lower):
        return word[:-1] + "ies"
    hard = lower.endswith(_HARD_CH) and not lower.endswith(("earch", "march", "starch", "larch"))
    hisses = lower.endswith(("s", "x", "z", "sh", "ch")) and not (hard and lower != "arch")
    return word + ("es" if hisses else "s")


def _plural_word(word: str) -> str:
    lower = word.lower()
    if word[-1:].isupper() or not word[-1:].isalpha():
        return word + "s"
    if lower in _IRREGULAR:
        return _cased_like(_IRREGULAR[lower], word)
    if last := next((one for one in _LAST_PARTS.split() if lower.endswith(one)), None):
        return word + "s" if lower == "mongoose" else word[: -len(last)] + _IRREGULAR[last]
    if lower in _UNCHANGED or lower.endswith("fish") or is_plural(lower):
        return word
    if lower.endswith("man") and not lower.endswith(_NOT_MEN):
        return word[:-2] + "en"
    return word[:-2] + "es" if lower.endswith("sis") else _add_s(word)


def plural(label: str) -> str:
    """The plural of a label: "City" gives "Cities", "head of state" gives "heads of state"."""
    words = label.split()
    if words:
        head = head_index(words)
        words[head] = _plural_word(words[head])
    return " ".join(words)


_SINGULARS = {many: one for one, many in _IRREGULAR.items() if many not in ("data", "media")} | {
    one + ("es" if one.endswith("s") else "s"): one for one in _PLAIN
}
_SINGULAR_RULES = [
    (re.compile(ending + "$"), replacement)
    for ending, replacement in (
        (r"(ss|us|is|ics)", r"\1"),
        *((rf"(\w){_IRREGULAR[last]}", rf"\1{last}") for last in _LAST_PARTS.split()),
        (r"(ly|the|gno|cri|oa|ro)(?<!\bro)(?<!pro)ses", r"\1sis"),
        (r"(..)ies", r"\1y"),
        (r"(ss|x|zz|tz|sh|ch|virus)es", r"\1"),
        (r"(\w\w)s", r"\1"),
        (r"(\b|wo|s|[^aeiou]e|air|ch)men", r"\1man"),
    )
]


def singular(word: str) -> str:
    """The singular of a word, or of the head of a phrase. A singular comes back unchanged."""
    if " " in word.strip():
        words = word.split()
        head = head_index(words)
        return " ".join([*words[:head], singular(words[head]), *words[head + 1 :]])
    lower = word.lower()
    if lower in _SINGULARS:
        return _cased_like(_SINGULARS[lower], word)
    if lower in _UNCHANGED or lower in _PLAIN:
        return word
    for ending, replacement in _SINGULAR_RULES:
        result, changed = ending.subn(replacement, word)
        if changed:
            return result
    return word


def is_plural(word: str) -> bool:
    return singular(word) != word


def default_label(class_name: str) -> str:
    """A class name in lower-case words; acronyms stay: "USState" gives "US state"."""
    spaced = "".join(
        f" {letter}"
        if letter.isupper()
        and i
        and (class_name[i - 1].islower() or class_name[i + 1 : i + 2].islower())
        and class_name[i - 1].isalnum()
        else letter
        for i, letter in enumerate(class_name)
    )
    words = spaced.replace("_", " ").split()
    return " ".join(w if w.isupper() and not _SPEAKABLE.fullmatch(w) else w.lower() for w in words)


def article(phrase: str) -> str:
    """ "a" or "an", by the sound that the phrase most likely starts with."""
    spelled_out = re.match(r"[A-Z](?:[A-Z.]|\b)", phrase)
    vowel = r"[AEFHILMNORSX]" if spelled_out else r"(?i)(?!uni|us[eu]|uti|eu|one)[aeiou]|hour|hono"
    return "an" if re.match(vowel, phrase) else "a"


IRREGULAR_VERBS = {
    base: (past, rest[0] if rest else past)
    for base, past, *rest in (
        entry.split(":")
        for entry in """arise:arose:arisen bear:bore:born beat:beat:beaten become:became:become
        begin:began:begun bind:bound break:broke:broken bring:brought build:built buy:bought
        cast:cast catch:caught choose:chose:chosen come:came:come cost:cost cut:cut deal:dealt
        draw:drew:drawn drive:drove:driven eat:ate:eaten fall:fell:fallen feed:fed feel:felt
        fight:fought find:found flee:fled fly:flew:flown forbid:forbade:forbidden get:got
        give:gave:given go:went:gone grow:grew:grown hear:heard hit:hit hold:held keep:kept
        know:knew:known lead:led leave:left lend:lent let:let lie:lay:lain lose:lost make:made
        mean:meant meet:met pay:paid put:put read:read ride:rode:ridden rise:rose:risen run:ran:run
        say:said see:saw:seen seek:sought sell:sold send:sent set:set shoot:shot show:showed:shown
        shrink:shrank:shrunk sing:sang:sung sit:sat speak:spoke:spoken spend:spent spread:spread
        sink:sank:sunk slay:slew:slain steal:stole:stolen overthrow:overthrew:overthrown
        stand:stood strike:struck take:took:taken teach:taught tell:told think:thought
        throw:threw:thrown undergo:underwent:undergone understand:understood wear:wore:worn win:won
        withdraw:withdrew:withdrawn write:wrote:written""".split()
    )
}
_STRESSED_LAST = tuple("admit commit compel control emit equip occur omit refer transmit".split())


class VerbForms(NamedTuple):
    base: str
    present: str
    past: str
    participle: str
    gerund: str


def verb_forms(base: str) -> VerbForms:
    """The five forms of a verb, from its plain form."""
    doubles = re.fullmatch(r"(?:[^aeiou]|qu)*[aeiou][^aeiouwxy]", base) or base.endswith(
        _STRESSED_LAST
    )
    stem = base + base[-1] if doubles else base
    regular = re.sub(r"(?<=[^aeiou])y$", "i", stem).removesuffix("e") + "ed"
    past, participle = IRREGULAR_VERBS.get(base, (regular, regular))
    gerund = re.sub(r"(?<=[^eo])e$", "", re.sub(r"ie$", "y", stem)) + "ing"
    present = base + "es" if base.endswith("o") else _add_s(base)
    return VerbForms(base, present, past, participle, gerund)


def verb_base(form: str) -> str:
    """The likeliest plain form of a verb: "starred" gives "star", and "wrote" gives "write"."""
    for base, forms in IRREGULAR_VERBS.items():
        if form in forms:
            return base
    if form.endswith("s"):
        return singular(form)
    stem = re.sub(r"(?<=\w\w)(?:ed|ing)$", "", form)
    if stem == form or form.endswith("eed"):
        return form
    silent_e = re.search(
        r"(?:[cgsuvz]|[^aeiou](?:at|[iu]r|[aiou]d|in|[bp]l)|uir|(?:[iu]|cre)at)$(?<!ss)", stem
    )
    undoubled = [] if stem.endswith(("ll", "ss")) else [stem[:-1]]
    guesses = [*undoubled, re.sub("i$", "y", stem), stem + "e"]
    guesses = [stem + "e", *guesses] if silent_e else guesses
    return next((base for base in guesses if form in verb_forms(base)), form)
