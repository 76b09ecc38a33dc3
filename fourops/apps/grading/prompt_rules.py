"""Reads the rules that a prompt states, and fails closed.

Each sentence must be one that `plain_rules` writes, or be made of known phrases and harmless words,
or speak of the reply alone and not of the puzzle. So a wording that the lists here lack tends
to get a prompt refused, not misread.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from fourops.models.errors import InputError, quoted
from fourops.models.operators import FOUR_OPERATORS, OPERATORS
from fourops.models.rules import RULES, Rules
from fourops.notation.puzzle_text import FROM_FULL_WIDTH
from fourops.notation.wording import openings, rule_behind

LONGEST_PROMPT = 100_000
_LONGEST_SENTENCE = 2_000
_WIDTH_SHOWN = 160
_MOST_SHOWN = 3

Statement = tuple[str, Any]
"""A rule and its value, or one of the hints that `_settled` makes rules of."""
Said = tuple[Statement, ...]
Span = tuple[int, int]

NUMBER_WORD = "two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"

# No word here may make a rule out of the others: so "not", "only", "all" and "if" are missing.
_HARMLESS = """
a an the this that these those it its they them their you your yours we our us i me my which what
how where here there is are be been being am was were has have will would can could may must should
shall need needs to of in on at as by for from with into using via through and or but so then now
also please lets let see try find figure work works out determine think solve solving solved play
playing use uses used apply applying applied perform performing employ manipulate combine combining
combined combination combinations arrange create creating construct build form forms make makes
making write written express provide provided give gives giving given get gets getting obtain
obtaining reach reaches reaching achieve achieves produce produces yield yields arrive hit calculate
calculating calculation calculations compute evaluate evaluates evaluated equal equals result
results resulting outcome total value values target goal aim objective task job challenge problem
problems question puzzle puzzles game games countdown round level points number numbers nums digits
card cards tiles deck hand set list sequence input inputs output available following follow follows
according expression expressions equation equations formula solution solutions answer answers final
way ways method arithmetic arithmetical mathematical math maths mathematics basic standard usual
elementary simple valid correct correctly appropriate exactly exact operation operations operator
operators symbol symbols parentheses parenthesis brackets grouping group precedence allowed
permitted rule rules instruction instructions constraints requirements description note remember
ensure sure verify check example examples instance eg like such step steps show explain reasoning
working put place return respond reply response format tag tags inside between include includes
including contain contains consisting randomly random selected chosen dealt drawn run user assistant
system expert solver helpful brief concise carefully go good luck thanks hello hi none impossible
unsolvable say state possible ready start begin x b c d j q k t called named after attention
important explicit present construction verification , ; =
"""
_HARMLESS_CHINESE = """
给定 给出 给你 数字 个数 使用 运用 利用 算术 四则 基本 运算符 运算 计算 得到 得出 算出 凑出
凑成 通过 想办法 办法 方法 设法 构造 构建 写出 找出 找到 一个 一种 等于 算式 等式 表达式 试试
试着 看看 是否 能否 如何 结合 组合 进行 这些 以下 下面 合适 合理 最终 结果 答案 处理 目标值
目标 游戏 规则 题目 问题 例如 示例 括号 可以 必须 需要 扑克 请 用 算 点 出 这
的 和 与 及 或 从 中 你 我 能 吗 对 让 使 其 为 是 看
将 把 来 有 牌 张 个 四 了
"""
_OF_THE_REPLY = re.compile(
    r"\b(?:assistant|user|you are (?!not|free|to|allow|permit|limit|restrict)|think|thought"
    r"|tags?\b|format|output|respon[sd]|reply|text|code|box|wrap|enclose|language|english|latex"
    r"|json|step by step|show your|instruction|verify|double check|understand|reason|explain"
    r"|explanation|markdown|words\b|guess|commentary|preamble)"
    r"|代码|回答|格式|思考|推理|助手|标签|输出"
)
_LAST_LIMIT = re.compile(r".*\b(?:no|not|never|dont|cannot|without|only)\b")
_OF_THE_PUZZLE = re.compile(
    r"\b(?:num|digit|card|tile|integer|operand|value|target|goal|result|total|equal|operat|add(?!r)"
    r"|sum\b|subtract|multipl[iy]|divi|plus|minus|times|fraction|decimal|remainder|whole|negat"
    r"|positive|zero|power|exponent|root|sqrt|square|factorial|concat|join|bracket|parenthes|slash"
    r"|order|once|twice|re ?use|unused|repeat|skip|omit|leave|left|intermediate|close|near|approx"
    r"|round|allow|permit|forbid|prohibit|ban|avoid|(?:all|some|any|each) of\b|them (?:all|may|can)"
    r"|(?:may|can|not|dont|never|cannot) use\b(?! tag)|us(?:e|ing) (?:them|all|some|each|every)\b"
    rf"|(?:{NUMBER_WORD}|hand)\b)"
    r"|[0+*/^√%加减乘除次负牌]|数字|[个分整小]数|运算|括号|顺序|结果|目标|接近|重复"
)

# Phrases are matched in lower case, with a space between tokens. A number is "0", a list of them
# "hand", an expression "eg", a tag "tag", and a colon or a phrase that is already read ";".
_TO_PLAIN = FROM_FULL_WIDTH | str.maketrans("−–—×÷、:：", "---*/,;;", "'’‘\"“”`$")
_SPELLINGS = {
    r"[\u4e00-\u9fff]+": r" \g<0> ",
    r"</?(?:[bip]|br|li|ul|em|strong)>|&nbsp;": " ",
    r"</?(?:[a-z_]{1,20}|(?:your|final|the) [a-z]{1,20}(?: here)?)>": " tag ",
    r"\[/?[a-z_]{1,20}\]|\\boxed": " tag ",
    r"\\times|\\cdot": "*",
    r"\\div": "/",
    r"(?<![^\s(\[])\*\*(?![^\s,)\]])": "^",
    # Bullets, emphasis, arrows, and signs within words.
    r"^[-*]$|^\W{0,9}?(?:[-*•] |\d{1,2}[.)] ?)(?=\W{0,3}[^\W\d])": " ",
    r"(?<![\w*)])\*(?=[a-z])|(?<=[a-z])\*+|\*\*(?![\d(])|(?<![\d)])\*\*|[-=]>|→|-{2,}": " ",
    r"(?<=[a-z\d])[-/](?=[a-z]{2})|(?<=[a-z]{2})-(?=[a-z])": " ",
    r"\b[a-z]{2,30}-?\d+(?:\.\d+)?|e\.g\.|i\.e\.": "eg",
    r"(?:(?<![\d)])-)?\d++(?:[./]\d++)?": "0",
    r"\s+": " ",
    r"\b[0a-d]\b(?:[ )]{0,9}[-+*/x][ (]{0,9}\b[0a-d]\b)++": "eg",
    r"\[ ?0 ?\]|\b[0ajqkt]\b(?:(?: ?,)?(?: and| ?和)? ?\b[0ajqkt]\b)++(?<! a)": " hand ",
}
_TOKEN = re.compile(r"[^\W_]+|[^\w\s.?()\[\]{}#\\|【】•>]")

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "x": "*"}
_SIGNS |= {"加": "+", "减": "-", "乘": "*", "除": "/"}
_OP = (
    r"(?:[-+*/^]|\b(?:addition|subtraction|multiplication|division|add|subtract|multiply|divide"
    r"|x)s?\b|[加减乘除]法?)"
)
_OPS = rf"{_OP}(?:(?: ,)?(?: and| or| 和)? ?{_OP}){{0,15}}+"
_ONLY = r"(?:only|just)(?: (?:use|using|with|be|the|these|basic|arithmetic|operat\w+|;)){0,5}"
_ALL_THE_OPS_THERE_ARE = (
    rf"{_ONLY} {_OPS}|{_OPS} only|(?<!also )(?:may|can) use {_OPS}(?=$| and (?:par|bra))"
    rf"|(?:operators|operations|运算符?)(?: are| ;| include){{0,2}} ?{_OPS}"
    r"(?! for| as| before| one)"
)
_WHICH = (
    r"(?:(?:of|the|these|those|your|given|provided|available|input|source|listed|above|following"
    rf"|original|starting|0|{NUMBER_WORD}) ){{0,5}}"
)
_NUMBERS = rf"{_WHICH}(?:numbers?|nums|integers?|cards?|tiles?|digits?|inputs?|them|hand)\b"
_EACH = rf"(?:(?:each|every|any|a) {_NUMBERS}|{_NUMBERS}|each(?: one)?)"
_ALL = rf"(?:(?:all|every|each)(?: one)? {_NUMBERS}|them all|all(?= [,;]|$))"
_IS_USED = (
    r"(?:(?:,|can|may|must|should|is|are|has|to|be|used?|appears?|each|and|but|hand|given|provided"
    r"|(?:in|from) (?:the|your) \w+|only(?= be| use| appear)) ){0,9}"
)
_ONCE = r"(?:once|one time)"
_NEED_NOT = (
    r"(?:(?:dont|do not|does not) (?:have|need) to|need not|neednt|no need to"
    r"|not (?:required|necessary|obliged) to)"
)
_NEVER = r"(?:do not|dont|never|cannot|cant|can not|(?:may|must|should) not|are not allowed to)"
_MUST_GIVE = (
    r"(?:must|should|have to|has to) (?:be|stay|remain|give|yield|produce|result in)(?: an?)?"
)
_STEPS_GIVE = (
    r"(?:(?:(?:all|every|each|any) )?intermediate(?: and final)?|all|each|every) "
    rf"(?:result|value|step|calculation|operation)s? {_MUST_GIVE}"
)
_WHOLE = r"(?:integer|whole number)s?"
_FRACTIONS = r"(?:fractions?|fractional(?: intermediate)? (?:results|values))"
_NEGATIVES = r"(?:negatives|negative(?: intermediate)? (?:number|result|value)s?)"
_AT_WILL = r"(?:(?:if|as|when) (?:needed|necessary)|freely)"
_ARE_ALLOWED = r"are (?:allowed|permitted|fine)"

_BANS: dict[str, Said] = {
    rf"{_FRACTIONS}|remainders?|non integers?": (("whole", True),),
    r"decimals?": (("if whole", True),),
    _NEGATIVES: (("least", 0),),
    r"parenthes[ei]s|brackets": (("brackets", False),),
    r"concatenation|concatenating (?:numbers|digits)": (("concat", False),),
    r"exponents|exponentiation|powers": (("no powers", True),),
    r"factorials?|(?:square )?roots": (("unary", ""),),
    r"(?:other|extra|additional|new) (?:numbers?|digits|operations|operators)": (),
}
_BANNED = rf"(?:any )?(?:{'|'.join(_BANS)})\b"
_ALL_BANNED = rf"{_BANNED}(?:(?: , {_BANNED}){{0,9}}(?: ,)? (?:n?or|and) {_BANNED})?"
# It must be clear where the list ends, as it is not in "no fractions, brackets are fine".
_BAN = (
    rf"(?:no|without(?: using)?|{_NEVER} use) ({_ALL_BANNED})"
    rf"(?!(?: ,)? n?or\b| (?:,|and|, and) (?:{_BANNED}|{_OP}))"
    r"(?: (?:is |are )?(?:allowed|permitted))?(?: (?:at|in) any (?:step|point|stage))?"
    rf"|(?:^|(?<=; )|(?<=but ))({_ALL_BANNED}) (?:is|are) (?:not (?:allowed|permitted)|forbidden)"
)

# They are taken out of a sentence in this order.
_PHRASES: dict[Said, tuple[str, ...]] = {
    (("use", "any"),): (
        rf"{_NEED_NOT} use {_ALL}",
        rf"not {_ALL} (?:need|needs|have|has|must)(?: to)? be used",
        rf"(?:some or all|all or some|any or all|(?:a|any) subset|any(?= of)) {_NUMBERS}",
        r"不(?:必|需要)全部使用",
    ),
    (("use", "all"),): (
        rf"(?:{_ALL}|{_EACH}) {_IS_USED}(?:exactly {_ONCE}(?: each)?|once and only once)",
        rf"(?:all {_NUMBERS}|{_ALL} (?:must|should|have to) be used) {_IS_USED}(?:only )?{_ONCE}",
        rf"{_ALL} (?:must|should|have to) be used",
        rf"(?:us(?:e|es|ing)|combine|with) (?:all {_NUMBERS}|them all)",
        rf"us(?:e|es|ing) (?:each|every) {_NUMBERS}(?=$| [,;] (?!{_ONCE})| to)",
        r"每[个张](?:数字?|牌)都?(?:必须|恰好)且?(?:只能)?使?用(?:且只能使?用)?一次",
    ),
    (("at most once", True),): (
        rf"{_EACH} {_IS_USED}(?:at most|no more than) {_ONCE}",
        rf"{_NEVER} use {_EACH} more than once",
        r"每个数字?最多只?能?使?用一次",
    ),
    (("only once", True),): (
        rf"(?:only use )?{_EACH} {_IS_USED}(?:only |just )?{_ONCE}(?: only| each)?",
        rf"{_NEVER} (?:reuse|repeat) {_EACH}|{_NUMBERS} {_NEVER} be (?:reused|repeated)",
        r"每[个张](?:数字?|牌)只能使?用一次",
    ),
    (("whole", True), ("least", 1)): (
        rf"(?:{_STEPS_GIVE}|{_ONLY}) positive {_WHOLE}|positive {_WHOLE} only",
    ),
    (("whole", True), ("least", 0)): (rf"{_STEPS_GIVE} non ?negative {_WHOLE}",),
    (("whole", True),): (
        rf"(?:{_STEPS_GIVE}|{_ONLY}) {_WHOLE}|{_WHOLE} only",
        rf"(?:all )?divisions? {_MUST_GIVE} (?:exact|{_WHOLE})",
        r"divisions? must (?:have|leave) no remainder|only exact divisions?|必须整除",
    ),
    (("whole", False), ("signed", True)): (
        rf"(?:{_FRACTIONS} and {_NEGATIVES}|{_NEGATIVES} and {_FRACTIONS}) {_ARE_ALLOWED}",
    ),
    (("whole", False),): (rf"{_FRACTIONS} {_ARE_ALLOWED}|(?:may|can) (?:use|be) fractions",),
    (("signed", True),): (rf"{_NEGATIVES} {_ARE_ALLOWED}",),
    (("order", "fixed"),): (
        r"in the (?:given|same|original|listed) order|in the order (?:given|shown|listed|provided)",
        rf"{_NEVER} (?:reorder|rearrange|change the order) {_NUMBERS}",
        rf"without (?:reordering|rearranging|changing the order) {_NUMBERS}",
        r"按照?给定的?顺序",
    ),
    (("order", "any"),): (r"in any order|任意顺序",),
    # These say nothing that is not so anyway.
    (): (
        r"(?:(?:change|control|specify|indicate) )?(?:the )?order of (?:operations|evaluation)",
        rf"(?:parentheses|brackets)(?: \w+){{0,3}} {_AT_WILL}|(?<=[-+*/] ){_AT_WILL}",
        rf"add (?:parentheses|brackets)|any of(?= {_OP})",
        rf"(?:keep(?:ing)?|{_ONLY}) {_NUMBERS}|仅使?用数字|numbers can have repetition",
        rf"(?:given|following|these|0|{NUMBER_WORD}|(?:list|set) of)(?: positive)? integers",
        rf"(?:{NUMBER_WORD})(?= (?:\w+ ){{0,2}}(?:numbers|cards))|randomly select",
        rf"(?:any|only|four) {_WHICH}(?:basic |arithmetic ){{0,2}}operat\w++(?! (?:; )?{_OP})",
        r"four(?= (?:basic |arithmetic ){0,2}operat)|\* for multiplication|/ for division",
        r"only allowed to choose two of the remaining numbers|a new number|each step|next steps?",
        r"(?<=0 )left(?= ;)|in order to|sum of 0|come up with|at the end|see if",
        r"(?:example|instance) , if|(?:only|just) need|no need to explain",
        r"(?<!or )(?<!and )(?:above|below)(?! 0| t)|(?:double )?square brackets",
        r"(?:if|when) (?:there is |there exists |it is |you find )?(?:no |an? |not )?(?:valid )?"
        r"(?:solution|none|one|expression|(?<=not )possible|impossible)(?: exists| is possible)?",
        r"no solution|(?:is|say|output|write|answer|reply) cannot \w+",
        r"(?:one|single|(?:only|just) (?:the|your|an?))"
        r"(?: final| single| valid| feasible| arithmetic)? "
        r"(?:answer|solution|expression|equation)(?: is sufficient)?",
        r"(?:answer|expression|equation) only|(?:no|any)thing else",
        rf"(?:no|without(?: including)?|{_NEVER} include) (?:an |the )?(?:=|equals?) sign",
        rf"{_NEVER} include (?:the target(?: number)?|=(?: 0)?) in (?:the|your) (?:expr|ans)\w+",
        r"(?:within |at most |under |less than |fewer than )?0 (?:words|tokens|sentences)",
        r"(?:in|within) (?:at most )?0 steps",
    ),
}
# A lone number must be the target, a count or a heading. "Start with 8" is a rule.
_HARMLESS_NUMBERS = (
    r"(?:^|[;=,\u4e00-\u9fff] |(?:(?:mak|creat|produc|comput|calculat|achiev|evaluat|arriv)\w+"
    r"|(?:reach|obtain|get|giv|form|find|hit|yield|equal|result)\w*|target|goal|total|outcome|value"
    r"|game|called|step|example|problem|question|puzzle|round|level)"
    r"(?: (?:to|of|in|at|is|be|must|should|the|number|exactly)){0,5} )0(?: or 0)?",
    r"0(?= game| puzzle| points?| (?:\w+ ){0,3}(?:numbers|cards|tiles))|from 0 to 0",
)
_HARMLESS_ONLY_APART = (
    r"(?<!numbers )(?<!cards )between hand",
    r"in (?:\w+ )?sequence|as (?:they are )?given|you (?:like|need(?! to))",
    r"combin\w+ (?:the )?digits|must use hand$",
)
# A known phrase, but of something else; or harmless words that together state a rule.
_MISLEADING = (
    rf"(?:operat\w+|{_OP})(?: \w+){{0,2}} each(?! {_NUMBERS}| step)",
    rf"(?:operat\w+|{_OP})(?: \w+){{0,2}} in the (?:\w+ )?order(?! of)",
    rf"(?:may|can) use {_OP}$|(?<!\* )\+ / -(?! \*)|(?:and|or) {_OP} - [a-z]+",
    rf"(?:contain|consist)\w*(?: of)? only(?: positive)? {_WHOLE}",
    r"countdown(?: \w+)? rules|rules (?:\w+ ){1,2}countdown|follows? (?:\w+ ){0,2}sequence",
    r"(?:numbers|cards|tiles)(?: that)? you need(?! to use)|(?:brackets|parentheses)(?: \S+)? none",
    r"digits(?: \w+){0,3} combined|(?:form|make|create|build)(?: (?!the)\w+)? numbers",
)
_COUNTED = re.compile(
    rf"(?<![\w.-])(?<![:=] )(\d{{1,9}}|{NUMBER_WORD}) "
    r"(?:(?!(?:using|with|from|by|and|out|in|for|through|via|use|to|as|on|remaining)\b)"
    r"[a-z]+ ){0,3}?"
    r"(?:numbers|integers|cards|tiles|them|(steps))\b",
    re.IGNORECASE | re.ASCII,
)
_RULES_WITH_NUMBERS = ("require", "length", "magnitude", "max_brackets")
_MASK = bytes.maketrans(b"0123456789", b"1" * 10)


class Stated(NamedTuple):
    """What a prompt says of the rules."""

    rules: Said = ()
    unread: tuple[str, ...] = ()
    """The sentences that may state some other rule, or that clash."""
    sizes: tuple[tuple[int, str], ...] = ()
    """Each count of numbers that it mentions, with the sentence. It may be a rule in disguise."""

    def unread_for(self, size: int) -> list[str]:
        return [*self.unread, *(sentence for count, sentence in self.sizes if count != size)]

    def require_all_read(self, size: int) -> None:
        if unread := list(dict.fromkeys(self.unread_for(size))):
            shown = " and ".join(quoted(each, _WIDTH_SHOWN) for each in unread[:_MOST_SHOWN])
            more = f" and {len(unread) - _MOST_SHOWN:,} more" * (len(unread) > _MOST_SHOWN)
            raise InputError(
                f"the prompt may state a rule that cannot be read, in {shown}{more}; give `game`, "
                'or the rules as `use`, `steps`, `ops` or `order`, or `use="all"` if it has none'
            )


def read_rules(text: str) -> Stated:
    """What is not read is only listed, since other rules may outrank the prose.

    >>> read_rules("Make 24 from 3, 8 and 5, each at most once. Division must be exact.").rules
    (('steps', 'integer'), ('use', 'any'))
    >>> read_rules("Make 24 or more from 5 and 6. Think hard.").unread
    ('Make 24 or more from 5 and 6',)
    """
    if len(text) > LONGEST_PROMPT:
        return Stated(unread=(f"a text of over {LONGEST_PROMPT:,} characters",))
    masked = _masked(text)
    # Only where a sentence is quoted or its numbers matter does the row differ from its template.
    return _stated_by_all(masked) or _stated(_template(masked), text)


@lru_cache(maxsize=1024)
def _stated_by_all(masked: str) -> Stated | None:
    stated = _stated(template := _template(masked), masked)
    return None if template.numbered or stated.unread or stated.sizes else stated


def _stated(template: "_Template", text: str) -> Stated:
    said, unread = list(template.said), list(template.unread)
    for span in template.numbered:
        if (own := _own(text[slice(*span)])) is None:
            unread.append(span)
        else:
            said.append((own, span))
    rules, clashing = _settled(tuple(said))
    sizes = []
    for counted, span in template.counts:
        count = text[slice(*counted.span(1))].lower()
        size = int(count) if count.isdecimal() else NUMBER_WORD.split("|").index(count) + 2
        sizes.append((size + bool(counted[2]), text[slice(*span)]))
    return Stated(rules, tuple(text[a:b] for a, b in sorted({*unread, *clashing})), tuple(sizes))


def without_own_sentences(text: str) -> str:
    """The numbers in what `plain_rules` writes are no part of the puzzle, unless it needs them."""
    template, kept, at = _template(_masked(text)), [], 0
    for start, end in template.own:
        if (own := _own(text[start:end])) and own[0] != "require":
            kept.append(text[at:start])
            at = end
    return "".join([*kept, text[at:]])


def _masked(text: str) -> str:
    # It is done for every row, and `str.translate` takes ten times as long.
    return text.encode(errors="surrogatepass").translate(_MASK).decode(errors="surrogatepass")


class _Template(NamedTuple):
    """A prompt with its digits masked, so that its spans hold for all that share it."""

    said: list[tuple[Statement, Span]]
    unread: list[Span]
    numbered: list[Span]
    """Sentences that only their digits can show to be ours."""
    own: list[Span]
    counts: list[tuple[re.Match[str], Span]]


@lru_cache(maxsize=1024)
def _template(masked: str) -> _Template:
    template = _Template([], [], [], [], [])
    for span in _sentences(masked):
        sentence = masked[slice(*span)]
        own = _own(sentence)
        if own and own[0] not in _RULES_WITH_NUMBERS:
            template.said.append((own, span))
            template.own.append(span)
            continue
        # Ours would otherwise pass for a count, or a list, of the given numbers.
        own = own or _own(re.sub(r"1+", "3", re.sub(r"1+", "2", sentence, count=1)))
        statements = None if own else _statements(re.sub(r"1+", "1", sentence))
        if statements is None and sentence.startswith(openings()):
            template.numbered.append(span)
            template.own.append(span)
        elif statements is None:
            template.unread.append(span)
        else:
            template.said.extend((statement, span) for statement in statements)
            template.counts.extend((count, span) for count in _COUNTED.finditer(masked, *span))
    return template


def _sentences(text: str) -> Iterator[Span]:
    """One of ours may also follow a label, such as "Rules:"."""
    ends = (
        r"(?<![\s.!?])(?<!e\.g)(?<!i\.e)[.!?]++[)\"']?(?=\s|\Z)(?! =)|(?<=\s)\.(?=\s|\Z)"
        rf"|[\n\r。！？]|(?<=…)\s|<\|\w{{1,30}}\|>|(?=\b(?:{'|'.join(openings())}) )"
    )
    edges = [(0, 0), *(end.span() for end in re.finditer(ends, text)), (len(text), 0)]
    for (_, start), (end, _) in pairwise(edges):
        if sentence := text[start:end].strip():
            start = text.index(sentence, start)
            yield start, start + len(sentence)


@lru_cache(maxsize=1024)
def _own(sentence: str) -> Statement | None:
    could_be = len(sentence) <= _LONGEST_SENTENCE and sentence.startswith(openings())
    return rule_behind(sentence) if could_be else None


@lru_cache(maxsize=4096)
def _statements(sentence: str) -> Said | None:
    """None if it may say more than these."""
    if len(sentence) > _LONGEST_SENTENCE:
        return None
    words = sentence.translate(_TO_PLAIN).lower()
    for pattern, spelling in _SPELLINGS.items():
        words = re.sub(pattern, spelling, words)
    words = " ".join(_TOKEN.findall(words))
    if _phrase(*_MISLEADING).search(words):
        return None
    said: list[Statement] = []

    def take_ban(ban: re.Match[str]) -> str:
        said.extend(
            s for kind in _BANS if _phrase(kind).search(ban[1] or ban[2]) for s in _BANS[kind]
        )
        return ";"

    def take_operators(listing: re.Match[str]) -> str:
        signs = _signs_in(listing[0])
        # A sign that comes twice may be a stock, or Python's `//`.
        is_set = all(listing[0].count(sign) < 2 for sign in signs)
        if is_set and (listing[1] or signs.startswith(FOUR_OPERATORS)):
            said.append(("ops", signs))
            return ";"
        # A dash is no operator.
        return ";" if listing[0] == "-" else listing[0]

    rest = _phrase(_BAN).sub(take_ban, words)
    for statements, patterns in _PHRASES.items():
        rest, count = _phrase(*patterns).subn(";", rest)
        said += statements if count else ()
    if re.fullmatch(_OPS, rest):
        return (*said, *(("listed", sign) for sign in _signs_in(rest)))
    listings = _phrase(f"({_ALL_THE_OPS_THERE_ARE})", f"{_OPS}(?: one or (?:more|multiple) times)?")
    rest = listings.sub(take_operators, rest)
    if _is_harmless(rest):
        return tuple(said)
    if said or _OF_THE_PUZZLE.search(rest) or not _OF_THE_REPLY.search(words):
        return None
    # What it forbids must be of the reply too, as it is not in "Think, and never swap any".
    limited = rest[limit.end() :] if (limit := _LAST_LIMIT.match(rest)) else ""
    return () if _OF_THE_REPLY.search(limited) or _is_harmless(limited) else None


@cache
def _phrase(*patterns: str) -> re.Pattern[str]:
    """They are slow to compile, and most files have no prompts."""
    return re.compile(rf"(?<![a-z])(?:{'|'.join(patterns)})(?![a-z])")


def _signs_in(listing: str) -> str:
    named = {_SIGNS.get(op[:3], _SIGNS.get(op[0], op)) for op in re.findall(_OP, listing)}
    return "".join(sign for sign in OPERATORS if sign in named)


def _is_harmless(words: str) -> bool:
    rest = _phrase(*_HARMLESS_NUMBERS).sub(lambda found: found[0].replace("0", ";"), words)
    rest = re.sub("|".join(_HARMLESS_CHINESE.split()), " ", rest)
    is_known = set(rest.split()) <= set(_HARMLESS.split())
    return is_known and not _phrase(*_HARMLESS_ONLY_APART).search(words)


@lru_cache(maxsize=1024)
def _settled(said: tuple[tuple[Statement, Span], ...]) -> tuple[Said, set[Span]]:
    """The rules that the statements come to, and the sentences of those that clash."""
    values: dict[str, set[Any]] = defaultdict(set)
    for (name, value), _ in said:
        values[name].add(value)
    clashes = _make_rules_of_hints(values)
    clashes |= {name for name in values if len(values[name]) > 1}
    names = {rule.name for rule in RULES} - clashes
    rules = [(name, value) for name in names for value in values[name]]
    return tuple(sorted(rules)), {span for (name, _), span in said if name in clashes}


def _make_rules_of_hints(values: dict[str, set[Any]]) -> set[str]:
    """Gives the names of the statements that no rules agree with."""
    clashes: set[str] = set()
    if values["at most once"] and not values["use"]:
        values["use"] = {"any"}
    if "repeat" in values["use"] and (values["only once"] or values["at most once"]):
        clashes |= {"use", "only once", "at most once"}

    least = max(values.pop("least", ()), default=None)
    if True in values["whole"]:
        values["steps"].add({None: "integer", 0: "nonnegative", 1: "positive"}[least])
    elif least is not None or values["if whole"]:
        # No rule bans negative steps but allows fractions, and "no decimals" may be of spelling.
        clashes |= {"least", "if whole"}
    if False in values["whole"]:
        values["steps"].add("rational")
    if len(values["steps"]) > 1 or (values["signed"] and values["steps"] - {"rational", "integer"}):
        clashes |= {"steps", "whole", "least", "signed"}

    if listed := values.pop("listed", None):
        # Operators on lines of their own, which may be only some of a list.
        if listed >= set(FOUR_OPERATORS):
            values["ops"].add("".join(sign for sign in OPERATORS if sign in listed))
        else:
            clashes.add("listed")
    if values["no powers"] and "^" in "".join(values["ops"]):
        clashes |= {"ops", "no powers"}

    # Of two sentences that `plain_rules` writes, the second may say more than the first.
    if len(values["decimal"]) > 1:
        values["decimal"].discard("point")
    if len(values["magnitude"]) > 1:
        values["magnitude"].discard(Rules().magnitude)
    if values["brackets"] == {False} and any(values["unary"]):
        values["brackets"], values["max_brackets"] = set(), {0}
    return clashes
