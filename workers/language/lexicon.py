"""Closed classes and frequent verbs of general English. Nothing here belongs to one subject."""

from workers.language.inflect import IRREGULAR_VERBS, verb_forms


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("the a an")
CONJUNCTIONS = _words("and or")
PREPOSITIONS = _words(
    """aboard about above according across after against along alongside amid among amongst around
    as at atop before behind below beneath beside besides between beyond by despite during except
    for from in including inside into like near of off on onto outside over per since than through
    throughout to toward towards under unlike until up upon versus via vs vs. with within without"""
)
# Words after which a new clause, and so a subject, can begin.
CLAUSE_OPENERS = _words(
    """although and because but how however if now since so that though thus today unless when
    whenever where whereas whether while whilst why yet"""
)
RELATIVES = _words("that which who whom whose where when")
AUXILIARIES = _words(
    """am are aren't be been being can cannot can't could couldn't did didn't do does doesn't don't
    had hadn't has hasn't have haven't having is isn't may might must shall should shouldn't was
    wasn't were weren't will won't would wouldn't"""
)
NEGATIONS = _words("no not never neither nor cannot") | {w for w in AUXILIARIES if "n't" in w}
NUMBER_WORDS = _words(
    """one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty
    fifty hundred thousand million billion dozens hundreds thousands millions billions"""
)
# Function words that can stand among the describing words of a noun: "the most populous city".
DEGREE_WORDS = _words("most more less least very only once now then well best sometime")
FUNCTION_WORDS = (
    ARTICLES
    | CONJUNCTIONS
    | PREPOSITIONS
    | CLAUSE_OPENERS
    | RELATIVES
    | AUXILIARIES
    | NEGATIONS
    | NUMBER_WORDS
    | (DEGREE_WORDS - {"best"})
    | _words(
        """abroad afterwards again ago al. all almost alone already also altogether always another
        any anybody anyone anything anywhere apart away back both ca. certain cf. down due e.g. e.g
        each numerous particular
        earlier eg either else elsewhere enough especially etc etc. even ever every everybody
        everyone everything everywhere few fewer further furthermore he hence her here hers herself
        him himself his i i.e. i.e indeed instead it its itself just later likewise many maybe me
        meanwhile moreover much my myself namely nevertheless nobody none nonetheless nothing
        nowadays often ones other others otherwise our ours ourselves out overall own perhaps plus
        prior quite rather regardless respectively same seldom several she some somebody someone
        something sometimes somewhat somewhere soon still such their theirs them themselves there
        thereafter thereby therefore these they this those together tomorrow too twice us various
        viz. we what whatever wherein wherever whichever whoever worldwide yes yesterday you your
        yours"""
    )
)

_VERBS = _words(
    """accept accompany achieve acquire adapt add adhere admit adopt affect agree allow
    announce appear apply appoint argue arise arrive ask assume attend attract avoid bear become
    begin believe belong bind boast borrow bring build buy carry choose combine come compete
    comprise consider consist constitute contain continue contribute convert create decide
    declare defend define deliver depend depict derive describe destroy detect determine develop
    devastate die differ discover discuss dominate draw earn eat eliminate emerge emphasize
    employ enable encourage endure enjoy ensure enter establish exceed exist expand expect
    explain explore extend fail feel find flourish follow forbid gather generate get give go grow
    happen hear hire hold identify ignore illustrate impose improve include incorporate indicate
    insist inspire interact introduce invest invite involve join keep kill know learn
    leave lend let lie live locate lose maintain make manage marry meet mention obtain occupy occur
    operate oppose owe participate pay perform persist portray pose possess prefer prepare
    prevent produce prohibit promote propose prosper protect prove provide publish put qualify reach
    read receive recognise recognize recommend recover reduce refer reflect refuse regulate reject
    relate relieve rely remain remove replace represent require resemble respond restrict retain
    reveal say see seek seem sell send serve shrink sing sit speak specialize spend succeed suffer
    suggest survive take teach tell tend think threaten thrive transmit travel treat try understand
    undergo utilize vary want wear win withdraw write"""
)
# As often nouns: their plain and -s forms count as verbs only where a verb is due.
_NOUN_VERBS = _words(
    """account act aim attack ban benefit block border call cause change charge claim combat control
    cost cover damage deal decline demand display drive end exhibit experience export face fall
    feature fight fly focus form gain handle help host impact implement import increase influence
    lack lead limit look love lower mark mean move need offer own place plan play present range rank
    release report result return rise rule run set share show spread stand star start stay stop
    strike study supply support target trade trigger turn use visit work"""
)
COMMON_VERBS = (
    frozenset(form for verb in _VERBS for form in (verb, verb_forms(verb).present))
    | {form for verb in _VERBS | _NOUN_VERBS for form in verb_forms(verb)[2:4]}
    | {form for forms in IRREGULAR_VERBS.values() for form in forms}
) - _words("leaves lives bear bears saw rose set cost run spread cut hit cast shot bit go ground")
PARTICIPLES = frozenset(participle for _, participle in IRREGULAR_VERBS.values())
NOUN_VERBS = (
    frozenset(form for verb in _NOUN_VERBS for form in (verb, verb_forms(verb).present))
    | _words("leaves lives bear bears saw rose cut hit cast shot go")
) - COMMON_VERBS

NAME_CONNECTORS = _words(
    """al am an auf ben bin da das de degli dei del dela della den der des di do dos du el en et ibn
    im la las le les los na ob sur ten ter upon van von y zu &"""
) - {"an"}
NAME_PARTICLES = _words("al bin da de di du el ibn la le van von")  # can also begin a name
HONORIFICS = _words("Mr Mr. Mrs Mrs. Ms Ms.")
FIRM_ENDINGS = _words("Co Co. Company Sons")  # after "and" or "&"
LEGAL_SUFFIXES = _words("co corp corporation gmbh inc incorporated limited llc llp ltd plc")
WEEKDAYS = _words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
CALENDAR_WORDS = WEEKDAYS | _words(
    "January February March April May June July August September October November December"
)
PERIODS = _words(
    "autumn century decade evening fall month morning night quarter season spring summer term time"
    " week weekend winter year"
)
# Nouns that point at something without naming it: "the result is a film".
EMPTY_NOUNS = _words(
    """area case example exception fact first form former instance kind last latter name next number
    part place rest result second sort term thing third time type way word year"""
)
