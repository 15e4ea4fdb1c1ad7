"""The sentences in which students state a rule, and those that they put around it."""

import re

from grader.conjecture.sentences import FIRST, IFF, LOSES, SECOND, WINS


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


LABEL = _pattern(
    r"(?:[#>•]+ ?|[-*] |(?:(?:problem|question|exercise|part|q) ?)?"
    r"(?:[0-9]{1,2}\.? ?)?(?:\((?P<part>[a-d])\)|(?P<bare>[a-d])(?:[):]|$)|(?<=[0-9])b\b)[ :.-]*"
    r"|(?:(?:problem|question|exercise|q) ?[0-9]{1,2}\b|[0-9]{1,2}[):])[ :.-]*"
    r"|(?:my |the |final )?(?P<heading>conjecture|claim|answer|theorem|rule|solution)\b"
    r"(?: is)?(?: that)?[ :,-]*"
    r"|(?:i|we) (?:conjecture|claim|think|believe)(?: that)?:? "
    r"|(?:so|thus|hence|therefore),? ){0,8}"
)
MOVES = _pattern(r"\{ ?([0-9]{1,9}(?: ?, ?[0-9]{1,9}){0,99}) ?(, ?)?\}")
_FROM = (
    r"(?:(?:for|where|with|assuming|given) )?(?:(?:all|any|every) )?(?:integers? )?"
    r"n ?(?:>=?|≥|\\geq?) ?[0-9]{1,9}\b"
)
FROM = _pattern(r"n ?(>=?|≥|\\geq?) ?([0-9]+)")
# Words that say which game is meant, and cannot change what is claimed about it.
_SETTING = (
    r"(?:(?:(?:the|a|of|in|on|at|for|from|with|where|using|assuming|all|any|every|this|nim|game"
    r"|mis(?:[eè]| e)re|subtraction|cash|squares|play|version|set|moves?|allowed|stones|coins|pile"
    r"|starting|starts|position|n|m|when(?= m ?=| the game| there are)|there are)\b"
    rf"|(?<=for ){_FROM}|(?<=all ){_FROM}|(?<=every ){_FROM}"
    r"|\{[0-9, ]{1,400}\}|[=,:()]) ?){0,24}"
)
SETTING = _pattern(_SETTING)
_OUTCOME = (
    rf"(?:(?:the )?(?:{FIRST}|(?P<second>{SECOND})) (?:{WINS}|(?P<loses>{LOSES}))"
    r"|w ?[\[(]n[\])] ?==? ?(?:i|(?P<two>ii))"
    r"|(?:n|it|(?:the|a) position(?: n)?) is (?:an? )?"
    r"(?:winning|n-position|(?P<losing>losing|p-position))(?: position)?)\b"
)
_ONE_WAY = r"(?P<one_way>(?:if|whenever|when)\b)"
_LINK = rf"(?:{IFF}|(?P<unless>(?:unless|except (?:when|if))\b)|{_ONE_WAY})"

STATEMENTS = (
    _pattern(rf"{_SETTING}{_OUTCOME} ?{_SETTING}{_LINK}:? ?(?P<formula>.*)"),
    _pattern(rf"(?P<formula>.{{1,400}}?) ?(?:{IFF}) ?{_OUTCOME} ?{_SETTING}"),
    _pattern(rf"{_ONE_WAY} (?P<formula>.{{1,400}}?)(?:,? then|,) {_OUTCOME} ?{_SETTING}"),
)
BARE = _pattern(
    rf"(?:(?=[^{{]{{0,80}}\{{){_SETTING}(?<=[:,] )|{_FROM}(?<=[0-9])[:,] (?!and|or|but))?"
    rf"(?:(?:{IFF}) ?)?(?P<formula>.*)"
)
TAIL = _pattern(
    rf"(?:(?:,? \(?(?=for |where |with |assuming |given )| \((?=m ?=)){_SETTING}"
    rf"|,? \(?(?=for |where |with |assuming |given ){_FROM}\)?| \({_FROM}\)"
    r"|,? where n is the (?:starting |initial )?number of stones)$"
)
OTHERWISE = _pattern(rf"(?:(?:otherwise|else),? |(?=.* otherwise$)){_OUTCOME}(?: otherwise)?")
RANGE = _pattern(rf"(?=for|where|assuming|given){_FROM}")

PROOF = _pattern(
    r"\W*(?:proof|pf|base cases?|basis|by (?:strong )?induction|induct\w+|because|since|reason\w*"
    r"|(?:my|the) proof|explanation|justification"
    r"|(?:i|we) (?:will |now )?(?:prove|show|proceed|use (?:\w+ )?induc))"
)
MOVE = _pattern(
    r"(?P<label>(?:the |my |a )?(?:winning )?(?:strategy|move)\b(?: is)?(?: to)?[ :=-]*)?"
    rf"(?P<verb>(?:(?:the )?(?:{FIRST}) )?(?:should |always |by |wins by )?"
    r"(?:tak|remov)(?:es?|ing)\b(?: away)?:? ?)?(?P<formula>.*?)(?: (?:stones?|coins?))?"
)

ASIDE = _pattern(
    r"(?:name|student|author|id|date|course|e-?mail)\b[^:]{0,12}:"
    r"|\(?(?:i |we )?(?:have )?(?:checked|verified|tested)\b"
)
TABLE_ROW = _pattern(r"(?:(?:[nwl]|p?ii?|player|wins?|winner|[0-9]+)\b|[-=:|,>&()\[\] ])+")
MATHEMATICS = _pattern(
    r"(?-i:\bn\b)|[=≠≡≢<>≤≥%∣∤∈∉]|equiv\b|\bp(?:ii?|[0-9]+)\b|\b(?:[bp]?mod\w{0,3}|iff|wins?|loses?"
    r"|losing|winning|player|divi\w+|multiples?|remainder|congruent|even|odd|prime)\b"
)
PLAYERS = _pattern(rf"\b(?:first|second|one|two|ii|{WINS}|{LOSES}|winning|losing|p ?[i12])\b")
FULL_NAME = re.compile(r"(?:[A-Z][a-z'.-]*,? ){1,3}[A-Z][a-z'.-]+")
MOVE_SET = _pattern(r"(?:\bm ?= ?)?\{[0-9, ]{1,400}\}|\b[0-9] ?\(?[a-d]\b")

_LISTED = r"(?:n ?= ?)?\{?[0-9]+(?:,? (?:and )?[0-9]+|,[0-9]+){2,99}"
COMMENT = _pattern(
    r"\(?(?:(?:i|we) (?:first |then |also )?(?:noticed?|saw|see|found|observed?|got|ran|computed"
    r"|looked|made|wrote|used|worked)|(?:from|in|by|looking at) (?:the|my|our) (?:table|output)"
    r"|(?:from|in|by) (?:part )?[0-9]?\(?a\b|the (?:pattern|table|period)|for (?:example|instance)"
    r"|this (?:works|holds|follows|matches|agrees|fits|means))\b"
    rf"|(?:the (?:losing|winning) \w+ are|{_OUTCOME} (?:at|for|on)) {_LISTED}"
)
"""How a sentence opens that gives evidence for a rule, and does not add to it."""
EXAMPLES = _pattern(rf"n (?:is not|is|=|!=|≠) {_LISTED},? ?(?:\.\.\.?|…|etc)\}}?\)?")
IFF_WORD = _pattern(rf"(?<![a-z])(?:{IFF})")
RETRACTION = _pattern(
    r"\b(?:except\w*|exclud\w+|unless|apart|opposite|revers\w+|swap\w*|flip\w*|negat\w+|other way"
    r"|vice versa|actually|wrong|false|fails?|ignore|correction|normal"
    r"|not (?:true|the case|hold))\b"
)
HEDGE = _pattern(r"\b(?:but|however|not|never|only|also|too|as well|instead|provided)\b|n't\b")
"""These words can change a rule only in a sentence that has some mathematics."""
