"""Just enough English grammar to tell where a noun phrase starts and ends, with no tagger to install."""

from vidcite.text.stop_words import STOP_WORDS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _inflected(verb: str) -> list[str]:
    """Includes a few forms that are no words, which does no harm."""
    stem = verb.removesuffix("e")
    return [
        verb,
        f"{verb}s",
        f"{stem}es",
        f"{stem}ed",
        f"{stem}ing",
        f"{verb}ing",
        f"{verb}{verb[-1]}ing",
        f"{verb[:-1]}ies",
        f"{verb[:-1]}ied",
    ]


BEFORE_NOUNS = _words(
    "a about an another any between by called das del den der des du each ein eine el every for from her his il in "
    "into its la las le les los my of on our some the their these this those through un una une with your"
)
BEFORE_VERBS = _words(
    "also can can't could didn't doesn't don't he i i'd i'll i'm i've it just let's may might must not she should "
    "then they they're to we we'd we'll we're we've which who will won't would you you'd you'll you're you've"
)
BEFORE_ADJECTIVES = _words(
    "are be been get gets is it's less more most pretty quite really so that's too very was were"
)

_FUNCTION_WORDS = _words(
    "above according across after afterwards against ago ahead al almost alone along alongside already alright "
    "although altogether always among another anybody anymore anyone anyway anyways anywhere apart around aside away "
    "back before behalf behind below beside besides between beyond bye cause despite down during earlier eight enough "
    "et etc every everybody everyone everything everywhere except far few fewer fifteen fifty five forth forty forward "
    "four further furthermore gosh gotta hello hence herself hey hi himself however hundred indeed inside instead "
    "kinda later least less like likewise lot lots many maybe meanwhile million minus more moreover most near neither "
    "never nevertheless nine nobody none nope nothing off often once one ones oneself other others otherwise ourselves "
    "out outside over overall own per perhaps plus pretty rather regardless same seven several since six somebody "
    "somehow someone sometimes somewhat somewhere soon sorry still sure ten thank thanks themselves therefore thirty "
    "thousand three through throughout thus till today together tomorrow toward towards twelve twenty twice two under "
    "underneath unless unlike until up versus via whatever whenever whereas wherever whichever whoever within without "
    "worth wow yesterday yet"
)
_VERBS = _words(
    "accept achieve add adjust affect agree allow appear apply appreciate argue arrive ask assume avoid become begin "
    "believe belong bring call care carry choose click come compare compute consider consist contain continue "
    "correspond create decide define demonstrate depend describe determine discuss drag enjoy ensure enter equal "
    "exist expect explain explore feel figure fill find follow forget give grab guess happen hear help hit hold hope "
    "imagine imply improve include indicate introduce involve keep know lead leave like listen look lose make mean "
    "mention move need notice obtain occur open perform pick prefer present press produce propose prove provide put "
    "realize receive recognize reduce refer relate remain remember remove represent require satisfy say see seem "
    "select send show sit speak spend start stay suggest suppose take talk teach tell tend think throw try turn "
    "understand use wait want watch wish wonder work worry write"
)
_PAST_FORMS = _words(
    "became began brought came chose chosen done drawn drew felt found gave given gone gotten heard held kept knew "
    "known led lost made meant said sat saw seen sent shown spent taken taught thought told took understood went "
    "written wrote"
)
BREAKS = STOP_WORDS | _FUNCTION_WORDS | _PAST_FORMS
"""Words that are never part of a phrase."""

VERB_FORMS = frozenset(form for verb in _VERBS for form in _inflected(verb))
"""Part of a phrase only in a source that uses them as nouns, as in "chess opening" or "proof of work"."""

VAGUE_MODIFIERS = _words(
    "able actual additional amazing awesome bad beautiful best better big bigger biggest certain clear clever close "
    "cool correct corresponding couple crazy current different difficult easier easy entire exact extra fair familiar "
    "famous fancy favorite final fine first fourth full fun funny general good great happy hard helpful huge "
    "important interesting larger last little lovely main multiple necessary new next nice obvious okay original "
    "particular possible previous quick ready reasonable related relevant right second similar simple single slight "
    "small smaller special specific strange super third tiny tricky true typical useful usual various weird whole "
    "wrong"
)
"""Left off the front of a phrase, and never its last word."""

VAGUE_NOUNS = _words(
    "agenda amount answer approach aspect beginning bit bunch case channel chapter context course day decision detail "
    "difference discussion effect end episode example explanation fact fig folk goal guy hand idea instance issue kind "
    "lecture lesson matter meeting mind minute moment name number opinion option order page part people percent person "
    "piece place point presentation problem purpose question reason rest result section sense side situation slide "
    "sort specific step stuff term time ton topic tutorial type value version video viewer way week word year"
)
"""Name nothing alone, but may with a modifier."""

NUMBERS = _words("one two three four five six seven eight nine ten twenty thirty fifty hundred thousand million")

NOT_SUPERLATIVES = _words("arrest conquest contest digest forest harvest interest manifest protest rainforest request")
NOT_ADVERBS = _words("ally anomaly assembly butterfly early family italy july monopoly poly reply supply")
