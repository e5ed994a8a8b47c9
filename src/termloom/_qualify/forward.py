"""How far a cue reaches into what follows it. Each function gives the tokens that take the cue's flag."""

from __future__ import annotations

from collections.abc import Collection

from termloom._qualify import grammar as g
from termloom._qualify.grammar import FURTHEST, Clauses
from termloom._text import tags
from termloom._text.cues import Cue, grammar_words

_LONGEST_LEAD = _LONGEST_PLAIN_ITEM = 10  # tokens
_LEAD = frozenset((g.ADVERB, g.OF, g.PREPOSITION, g.LINK, g.REASON, g.THAT, g.SUBJECT, g.VERB))
_CLAUSE_OPENERS = frozenset((g.SUBJECT, g.VERB, g.END, g.LINK, g.REASON, g.PREPOSITION, g.THAT))
_STOPS = frozenset((g.END, g.REASON, g.COLON, g.SUBJECT, g.THAT))


def listed_phrases(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "Denies fever, chills". The scope ends where one of the `rivals`, which are other cues, starts."""
    return _noun_phrases(text, cue, rivals, needs_or=_qualifies_diagnosis(text, cue))


def _qualifies_diagnosis(text: Clauses, cue: Cue) -> bool:
    """In "gout without tophi, asthma" the list is one of diagnoses, and not of what is lacking."""
    if text.words[cue.first] not in grammar_words("lacking") or text.role_before(cue.first) != g.WORD:
        return False
    named = text.words[cue.first - 1].endswith(tuple(grammar_words("disease_endings")))
    return named or text.has("specifiers", range(cue.stop, cue.stop + 2))


def next_phrase(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "Possible pneumonia, asthma" doubts only the first; "possible pneumonia, asthma or croup" doubts all."""
    return _noun_phrases(text, cue, rivals, needs_or=True)


def predicate(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """After "not": "did not have a fever" denies the fever, and "did not tolerate the drug" only the tolerating."""
    at = cue.stop
    while text.role(at) == g.ADVERB:
        at += 1
    if text.role(at) == g.END or (text.words[at] == "in" and text.words[cue.first - 1] == "but"):
        return []
    if text.words[at] in grammar_words("passing_verbs"):
        return _noun_phrases(text, cue, rivals, needs_or=False)
    if text.is_verb[at] and text.role(at + 1) != g.OR:
        return [at]
    return _noun_phrases(text, cue, rivals, needs_or=True)


def _after_lead(text: Clauses, at: int) -> tuple[int, bool]:
    """Where the first noun phrase starts, past words such as "that she has"; and whether a colon led to it."""
    start, colon = at, text.roles[at - 1] == g.COLON
    end = text.roles.find(g.COLON, at, at + _LONGEST_LEAD)  # "denies any of the following symptoms:"
    announced = end > at and text.has("announcing", range(at, end))
    if announced and all(text.role(token) not in (g.END, g.COMMA) for token in range(at, end + 1)):
        at = end
    while not text.starts[at] and at < start + FURTHEST:
        role = text.roles[at]
        passing = text.words[at] in grammar_words("passing_verbs") and text.is_verb[at]
        subject = role == g.DEFINITE and text.role(at + 1) == g.SUBJECT  # "the patient"
        subject = subject or (role == g.CARRIER and text.role(at + 1) == g.OF and text.role(at + 2) == g.COLON)
        if not (role in _LEAD or role == g.COLON or passing or subject or (colon and role == g.COMMA)):
            break
        colon = colon or role == g.COLON
        at += 1
    return at, colon


def _noun_phrases(text: Clauses, cue: Cue, rivals: Collection[int], needs_or: bool) -> list[int]:
    at, colon = _after_lead(text, cue.stop)
    if at > cue.stop and any(token in rivals for token in range(cue.stop, at)):
        return []
    if _leads_to_list(text, cue, at, colon):
        return items(text, at, rivals)
    if text.role(at) == g.CARRIER and text.role(at + 1) == g.OF and _leads_to_list(text, cue, at + 2, colon=False):
        return items(text, at + 2, rivals)
    scope = _walk(text, at, rivals, needs_or) if not text.starts[at] else []
    # A participle that led here may open the term: "no [known allergies]", "no [associated nausea]".
    participle = at > cue.stop and text.is_verb[at - 1] and text.roles[at - 1] in g.NOUNS
    return [at - 1, *scope] if scope and participle else scope


def _leads_to_list(text: Clauses, cue: Cue, at: int, colon: bool) -> bool:
    """Whether a list opens at this token. Without a colon, the cue must be unfinished and outside that list."""
    if not (colon or any(text.opens_line[at : at + 1])) or not text.same_document(cue.first, at):
        return False
    if colon:
        return bool(text.starts[at]) or text.roles[at] == g.BULLET
    if not (text.opens_line[at] and text.roles[at] == g.BULLET and text.words[at - 1] in grammar_words("introducing")):
        return False
    line = text.opens_line.rfind(1, 0, at)
    return text.roles[line] != g.BULLET or text.indent(line) < text.indent(at)


def _plain_items(text: Clauses, at: int, rivals: Collection[int]) -> list[int]:
    """A line, and if it is as short as an item, the others like it in its block."""
    scope: list[int] = []
    start = at
    while text.same_document(start, at) and at < start + FURTHEST:
        stop = text.sentence(at, at + 1).stop
        roles = text.roles[at:stop]
        is_item = stop - at <= _LONGEST_PLAIN_ITEM and {g.VERB, g.SUBJECT, g.COLON}.isdisjoint(roles)
        titled = g.COLON in roles or text.tokens.section[at] != text.tokens.section[start - 1]
        if (text.in_heading[at] and titled) or (at > start and (not is_item or text.opens_block(at))):
            break
        scope += [at, *range(at + 1, stop)] if is_item and text.in_heading[at] else _walk(text, at, rivals, False)
        if not is_item or text.words[stop - 1] == "." or g.COMMA in roles:
            break
        at = stop
        if text.same_document(start, at) and (text.roles[at] == g.AFFIRMING or text.has("yes", range(at, at + 1))):
            break
    return scope


def items(text: Clauses, at: int, rivals: Collection[int]) -> list[int]:
    """What stands below a cue that ends in a colon: the items of a list, up to the end of its block or its level."""
    if text.roles[at] != g.BULLET:
        return _plain_items(text, at, rivals)
    scope, start, spaced = [], at, None
    while text.same_document(start, at) and text.roles[at] == g.BULLET and at < start + FURTHEST:
        if at > start and text.opens_line[at]:
            spaced = text.opens_block(at) if spaced is None else spaced
            if text.indent(at) < text.indent(start) or (text.opens_block(at) and not spaced):
                break
        while text.same_document(start, at) and text.roles[at] == g.BULLET:
            at += 1
        if text.same_document(start, at):
            scope += _walk(text, at, rivals, needs_or=False)
            at += 1
        while text.role(at) not in (g.END, g.BULLET) and at < start + FURTHEST:
            at += 1
        at += text.same_document(start, at) and text.roles[at] == g.COMMA  # a line break that became a comma
    return scope


def _walk(text: Clauses, first: int, rivals: Collection[int], needs_or: bool) -> list[int]:
    """A list of noun phrases, without the places and circumstances within it: "[pain] in the calf, or [fever]"."""
    roles, scope = text.roles, []
    last_or = 0  # looked for at the first comma or "and", which most scopes lack
    head = g.WORD  # the role of the last noun in the scope
    inside, past_verb, brackets = True, False, 0
    for at in range(first, first + FURTHEST):
        if (at > first and text.starts[at]) or at in rivals:
            break
        role = roles[at]
        if role in _STOPS or (role == g.CLOSE and not brackets) or (at > first and _starts_afresh(text, at)):
            break
        if role == g.LINK:
            inside = text.role_before(at) != g.COMMA or text.words[at] in grammar_words("examples") or inside
            head = g.CARRIER
        elif role == g.VERB:  # "no opacity is seen to suggest pneumonia" goes on only at its link
            inside, past_verb = False, True
        elif role in (g.COMMA, g.AND):
            last_or = last_or or _last_or(text, first, rivals)
            if role == g.AND and not inside and at > last_or:  # "no mass in the liver and two cysts"
                break
            if past_verb or not (brackets or _is_next_item(text, at, last_or, needs_or)):
                break
            inside = inside or role == g.COMMA or at < last_or
        elif role == g.OR:
            anew = text.role(at + 1) == g.WORD and text.words[at + 1] == "any"  # "no change in weight or any [pain]"
            inside = inside or not (past_verb or (head == g.CHANGE and not anew))
        elif role == g.OF:
            whole = text.role(at + 1) == g.DEFINITE  # "no mass of the palate" does not deny the palate
            changed = head == g.CHANGE and text.words[at - 1] not in grammar_words("culturing")
            inside = not past_verb and (head == g.CARRIER or (inside and not changed and not whole))
        elif role == g.PREPOSITION:
            troubled = text.words[at] == "with" and text.words[at - 1] in grammar_words("troubles")
            carried = head == g.CARRIER and text.words[at] in grammar_words("carrying")
            inside = inside and (carried or (troubled and text.role(at + 1) != g.DEFINITE))
        elif role in (g.OPEN, g.CLOSE):
            brackets += 1 if role == g.OPEN else -1
            scope += [at] * inside
        elif role == g.DEFINITE and at > first + 1 and _is_object_in_item(text, at):
            inside = False
        elif role == g.WORD and at == first + 1 and text.words[first] in grammar_words("comparisons"):
            inside = False  # shorthand drops the "in" of "no change left effusion"
        elif inside and (at == first or not text.in_heading[at]):
            scope.append(at)
            if role in g.NOUNS and not text.is_verb[at]:
                head = role
    return scope


def _starts_afresh(text: Clauses, at: int) -> bool:
    """Straight after a noun, an article or a capital on a new line starts something else."""
    if text.roles[at - 1] not in g.NOUNS or _is_object_in_item(text, at):
        return False
    return text.roles[at] == g.DEFINITE or (bool(text.opens_line[at]) and text.is_capitalised(at))


def _is_object_in_item(text: Clauses, at: int) -> bool:
    """As in "inability to hold [the] urine" and "trouble emptying [the] bladder"."""
    verb = at - 1
    if text.roles[at] != g.DEFINITE or not text.is_verb[verb]:
        return False
    return text.words[verb - 1] == "to" or (text.words[verb].endswith("ing") and text.roles[verb - 1] != g.COMMA)


def _last_or(text: Clauses, first: int, rivals: Collection[int]) -> int:
    """The last "or" of the clause, which ties all before it into one list; -1 if there is none."""
    found = -1
    for at in range(first + 1, first + FURTHEST):
        role = text.role(at)
        if role in _STOPS or role == g.VERB or at in rivals:
            break
        if role == g.OR and text.words[at] != "/":
            found = at
    return found


def _is_next_item(text: Clauses, joint: int, last_or: int, needs_or: bool) -> bool:
    """Whether a comma or "and" leads to another item of the list, and not to a new statement."""
    at = joint + 1
    while text.role(at) in (g.AND, g.ADVERB):
        at += 1
    if text.role(at) == g.LINK:
        return text.words[at] in grammar_words("examples")
    if text.role(at) in _CLAUSE_OPENERS:  # but the tagger takes the "sore" of "sore in the mouth" for an adverb
        return text.role(at) == g.PREPOSITION and text.roles[at - 1] == g.ADVERB and joint < last_or
    if text.words[at] in grammar_words("showing"):
        return False
    if joint < last_or:
        return True
    if (needs_or and text.roles[joint] == g.COMMA) or text.roles[at] == g.DEFINITE:
        return False
    if text.tokens.tag[at] == tags.VBD and text.role(at + 1) not in g.NOUNS:  # "possible sepsis and died that night"
        return False
    while (role := text.role(at)) not in (g.COMMA, g.END, g.PREPOSITION, g.OF) and at < joint + FURTHEST:
        if role == g.AND and text.role(at + 1) == g.VERB:  # "denies fever and [chills] and reports pain"
            break
        measured = text.words[at][0].isdigit() and text.role(at + 1) not in g.NOUNS  # "no fever, pulse 80"
        if role == g.VERB and text.roles[joint] == g.AND and text.has("plural_verbs", range(at, at + 1)):
            return text.has("observing", range(at + 1, at + 2))  # "no rash and other [reactions] were seen"
        if role in (g.VERB, g.COLON, g.AFFIRMING) or measured:
            return False
        at += 1
    return True


def up_to_verb(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "History of asthma, a fall in May and gout, who presents": all of it, until the sentence moves on."""
    first, colon = _after_lead(text, cue.stop)
    if text.starts[first] or text.roles[first] == g.BULLET:
        return items(text, first, ()) if colon and text.same_document(cue.first, first) else []
    brackets = 0
    for at in range(first, first + FURTHEST):
        role = text.role(at)
        brackets += (role == g.OPEN) - (role == g.CLOSE)
        in_list = role == g.END and not text.starts[at] and text.words[at] == ";" and text.role(at + 1) in g.NOMINAL
        moves_on = role in (g.VERB, g.END, g.SUBJECT, g.COLON) and not in_list and not brackets
        moves_on = moves_on or text.words[at] in grammar_words(
            "patient" if cue.flag == "other_person" else "present_time"
        )
        if text.starts[at] or brackets < 0 or moves_on:
            return list(range(cue.first, _before_clause(text, first, at)))
    return list(range(cue.first, first + FURTHEST))


def _before_clause(text: Clauses, first: int, stop: int) -> int:
    """Give back the subject of the clause whose verb is at `stop`: "history of gout and [his knee] is swollen"."""
    if text.role(stop) in (g.VERB, g.COLON):
        for at in range(stop - 1, first, -1):
            if text.roles[at] in (g.COMMA, g.AND):
                return at if text.roles[at + 1] == g.DEFINITE or text.roles[stop] == g.COLON else stop
    return stop


def rest_of_sentence(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "If you develop a fever", up to a closing bracket, or a reason that is a fact: "because she has asthma"."""
    brackets = 0
    for at in range(cue.stop, cue.stop + FURTHEST):
        if text.starts[at] or text.roles[at] == g.BULLET:
            listed = text.same_document(cue.first, at) and g.COLON in text.roles[max(at - 2, cue.stop) : at]
            return _without_known(text, cue, at) + (items(text, at, ()) if listed else [])
        brackets += (text.roles[at] == g.OPEN) - (text.roles[at] == g.CLOSE)
        if brackets < 0 or text.words[at] in grammar_words("facts"):
            break
    return _without_known(text, cue, at)


def _without_known(text: Clauses, cue: Cue, stop: int) -> list[int]:
    """In "if her rash spreads", the rash is a fact."""
    first = cue.stop
    if cue.flag == "hypothetical" and text.role(first) == g.DEFINITE:
        first += 1
        while first < stop and text.roles[first] in g.NOMINAL and not text.is_verb[first]:
            first += 1
    return [*range(cue.first, cue.stop), *range(first, stop)]
