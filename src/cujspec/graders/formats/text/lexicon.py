"""The English word lists that the rules of `text` rest on. Every word is in lower case."""

from cujspec.graders.formats.word_lists import spelling_table, word_set
from cujspec.graders.numerals.unit_names import unit_name

ARTICLES = word_set("a an the")
# Before a name or a number these add nothing to an answer. "Before" and "after" do.
LEAD_INS = word_set("in on at by from during about around approximately circa")
POSSESSIVES = word_set("my your his her its our their")
NEGATORS = word_set("no not non never neither nor none without except")
# Words so common that, as a whole answer ("US", "May", "The Who"), their capitals matter.
COMMON = ARTICLES | word_set(
    "i me my we us you he she her him it its they them who what this that is am are was be do can may "
    "will in on at to of by as or and if so up for with"
)
TITLES = word_set(
    "sir dame mr mrs ms miss dr doctor prof professor rev reverend president senator governor "
    "chancellor judge"
)
NAME_SUFFIXES = word_set("jr sr obe mbe cbe kbe phd esq")
NAME_PARTICLES = word_set("de da di del della van von der den la le du bin ibn al")
# A phrase with one of these is not a person's name, so none of its words is a middle name.
NOT_IN_NAMES = COMMON | word_set(
    """new old north south east west northern southern eastern western central middle upper lower great
    greater little big grand united national international federal royal state states republic kingdom
    empire union city county province district island islands river lake sea ocean bay gulf mount mountain
    mountains valley desert park street road avenue square bridge airport station stadium university
    college school institute museum church company corporation group bank party council court house
    department army navy force war battle revolution act treaty league cup award prize times day
    american british english french german european african asian indian chinese first second third
    world system service team club band pro max mini plus ultra air small medium large extra red blue yellow
    inc ltd llc not no"""
)
CURRENCIES = {"$": "USD", "€": "EUR", "£": "pound", "¥": "JPY", "₹": "INR", "₩": "KRW", "₽": "RUB"}
# After a number, these are read as units are.
_TIMES = spelling_table("am, pm, bc bce, ad ce")
TEMPERATURE_SCALES = spelling_table("c celsius centigrade, f fahrenheit")
ABBREVIATIONS = spelling_table(
    """saint st, mount mt, doctor dr, mister mr, professor prof, junior jr, senior sr, versus vs, fort ft,
    avenue ave, boulevard blvd, road rd, incorporated inc, limited ltd, corporation corp, brothers bros"""
)
# American and British spellings that follow no rule.
SPELLINGS = spelling_table(
    """gray grey, aluminum aluminium, program programme, defense defence, license licence, offense offence,
    judgment judgement, acknowledgment acknowledgement, enroll enrol, enrollment enrolment, fulfill fulfil,
    fulfillment fulfilment, installment instalment, skillful skilful, jewelry jewellery, aging ageing,
    plow plough, mold mould, pajamas pyjamas, skeptic sceptic, cozy cosy, mustache moustache, yogurt yoghurt,
    maneuver manoeuvre, airplane aeroplane, artifact artefact, practice practise, donut doughnut"""
)
IRREGULAR_PLURALS = spelling_table(
    """man men, woman women, child children, person people, foot feet, tooth teeth, goose geese, mouse mice,
    ox oxen, wolf wolves, leaf leaves, knife knives, wife wives, half halves, calf calves, shelf shelves,
    elf elves, thief thieves, loaf loaves, mitochondrion mitochondria, criterion criteria,
    phenomenon phenomena, ganglion ganglia, bacterium bacteria, nucleus nuclei, fungus fungi,
    cactus cacti, radius radii, stimulus stimuli, alveolus alveoli, vertebra vertebrae, larva larvae,
    alga algae, formula formulae, index indices, matrix matrices, vertex vertices, axis axes,
    analysis analyses, hypothesis hypotheses, crisis crises, stoma stomata, atrium atria"""
)
# They end in s, and are not the plural of the word without it.
NOT_PLURALS = word_set(
    """news means goods does his hers its ours yours theirs this thus lens mars wales paris texas physics
    politics economics ethics https windows williams adams roberts andrews richards edwards peters
    johns stevens stephens matthews michaels daniels phillips simons lucas andreas nicolas jonas james
    charles hughes franks jacobs walters rogers reeves woods banks brooks wells mills hobbes"""
)


def unit_key(written: str) -> str | None:
    """One key for all the spellings of a unit, for a word that follows a number."""
    word = written.lower().replace(".", "")
    if word in _TIMES or word in COMMON:
        return _TIMES.get(word)
    if len(word) == 1 and written not in "WVJN":  # Not the s of 1960s, or the K of 4K.
        return unit_name(word) if word in "mglh" else None
    name = unit_name(written) if word.isalpha() and word <= "\u3000" else None
    return CURRENCIES["£"] if name == "GBP" else name
