"""The scopes of the five flags, from cues and sections."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import takewhile

import numpy as np
import polars as pl

from termloom._english.words import COMMON_WORD
from termloom._qualify import backward, forward
from termloom._qualify import grammar as g
from termloom._qualify.answers import statements
from termloom._qualify.grammar import Clauses, read_clauses
from termloom._qualify.habits import given_up, is_taken_now, named_habit
from termloom._qualify.leaflets import in_leaflets
from termloom._qualify.relatives import about_relative
from termloom._qualify.warnings import condition, hazards, reasons_to_call, stock_comment
from termloom._settings.cues import FLAGS, Lists
from termloom._text import tags
from termloom._text.cues import ANSWER, Cue, cue_hashes, grammar_words, load_cues
from termloom._text.sections import in_sections
from termloom._text.tokens import HEADING, JOINED, Tokens

Reach = Callable[[Clauses, Cue, Collection[int]], list[int]]
_FLAG_OF_SECTION = {"other_person": "family", "hypothetical": "allergies", "historical": "past"}
# Such a cue does not end the scope of another.
_UNRIVALLED = "after_one", "clause", "consent", "advice", "threshold", "inverted", "around", "prefix", "object", "habit"
_CLOSING = "after_one", "prefix"  # a mention that runs out of such a cue's scope does not take its flag
_LONGEST_OBJECT = 8  # tokens between the halves of a cue
NOT_ENGLISH = "(not English)"
_LEAFLET = "(general information)"
_NO_CUE = -1


def find_scopes(
    tokens: Tokens,
    texts: Sequence[str],
    sections: pl.DataFrame,
    abbreviated: np.ndarray,
    drugs: np.ndarray,
    foreign: np.ndarray,
    users: Lists,
) -> pl.DataFrame:
    """The scopes table: each run of tokens that takes a flag, with the cue or heading that set it.

    `abbreviated` says which tokens are resolved abbreviations, `drugs` which name a drug, and `foreign` which documents
    are not in English. `users` holds the user's own cues.
    """
    hashes = cue_hashes(tokens)
    text = read_clauses(tokens, texts, hashes)
    # A common word in capitals is no cue where it abbreviates something: NO for nitric oxide, MOM for a laxative.
    short_form = abbreviated & tokens.written(str.isupper) & tokens.commoner_than(COMMON_WORD + 1)
    prefix = tokens.after(tokens.flagged(JOINED)) & tokens.among(grammar_words("particles"))  # "no-touch technique"
    in_heading = _opening_headings(tokens, sections)
    names = sections["heading"].to_list()
    closing = [False] * len(names)  # by place in `names`: a mention that holds this cue does not take its flag
    # By flag and token: a place in `names`.
    setters = {flag: _set_by_section(text, sections, in_heading, flag) for flag in FLAGS}

    for drug in np.flatnonzero(drugs & (setters["historical"] != _NO_CUE)).tolist():
        if is_taken_now(text, drug):
            setters["historical"][drug] = _NO_CUE

    def set_flag(flag: str, scope: Sequence[int], first: int, stop: int, closed: bool = False) -> None:
        setters[flag][scope] = len(names)
        names.append(texts[tokens.document[first]][tokens.start[first] : tokens.end[stop - 1]])
        closing.append(closed)

    unusable = short_form | prefix
    for flag, label, answer in statements(text):
        unusable[answer.start : answer.stop] |= flag != "other_person"
        if flag and label:
            set_flag(flag, label, answer.start, answer.stop)
    for competing in load_cues(users):
        cues = _without_answered(text, competing.find(hashes, tokens, unusable))
        rivals = {cue.first for cue in cues if _ends_other_scopes(text, cue)}
        for cue in cues:
            if cue.flag in ("other_person", "historical") and in_heading[cue.first]:
                continue  # its section's kind has already said this, or that it does not hold: "SHX/FHX:"
            if _can_be_denied(text, cue) and any(setters["negated"][cue.stop : cue.stop + 2] != _NO_CUE):
                continue
            if scope := _REACHES[cue.reach](text, cue, rivals):
                if cue.reach == "indication":  # in a list of drugs, the next one follows with nothing between
                    scope = list(takewhile(lambda at: not drugs[at], scope))
                elif cue.flag == "hypothetical" and cue.reach not in _CLOSING:
                    scope += _list_below(text, scope[-1])
                if cue.reach == "threshold":  # its "suggests" is no doubt about this patient
                    setters["uncertain"][scope] = _NO_CUE
                set_flag(cue.flag, scope, cue.first, cue.stop, cue.reach in _CLOSING)
    for heading, denial in _denied_allergies(text, sections, in_heading):
        set_flag("negated", heading, denial, denial + 1)
    setters["historical"][setters["other_person"] != _NO_CUE] = _NO_CUE  # it is the patient's own past that is meant
    if (general := in_leaflets(tokens)).any():
        setters["hypothetical"][general] = len(names)
        names.append(_LEAFLET)
        closing.append(False)
    if foreign.any():  # our cues cannot tell what such a note says of its patient
        unread = foreign[tokens.document]
        for flag in FLAGS:
            setters[flag][unread] = len(names) if flag == "hypothetical" else _NO_CUE
        names.append(NOT_ENGLISH)
        closing.append(False)
    spelled = pl.Series(names, dtype=pl.String).str.replace_all(r"\s+", " ")
    used = pl.DataFrame({"cue": spelled, "closed": pl.Series(closing, dtype=pl.Boolean)})
    return pl.concat(_runs(tokens, setters[flag], used).with_columns(flag=pl.lit(flag)) for flag in FLAGS)


def _set_by_section(text: Clauses, sections: pl.DataFrame, in_heading: np.ndarray, flag: str) -> np.ndarray:
    tokens = text.tokens
    setter = np.full(len(tokens), _NO_CUE, np.int32)
    if flag not in _FLAG_OF_SECTION:
        return setter
    inside = in_sections(tokens, [_FLAG_OF_SECTION[flag]]) & ~in_heading
    if flag == "hypothetical":  # the reaction might happen, but the allergy is a fact
        for at in np.flatnonzero(inside & tokens.among(grammar_words("allergy"))).tolist():
            inside[[*backward.phrase_before(text, at, ()), at]] = False
    setter[inside] = np.searchsorted(sections["first"].to_numpy(), np.flatnonzero(inside), "right") - 1
    return setter


def _denied_allergies(text: Clauses, sections: pl.DataFrame, in_heading: np.ndarray) -> Iterator[tuple[range, int]]:
    """Each heading such as that of "ALLERGIES: she has no known allergies", and the word that denies it."""
    for first in sections.filter(section="allergies")["first"].to_list():
        stop = first
        while text.same_document(first, stop) and (in_heading[stop] or not text.words[stop][0].isalnum()):
            stop += 1
        opening = text.sentence(stop, stop + 1) if text.same_document(first, stop) else range(0)
        words = range(stop, min(opening.stop, stop + _LONGEST_OBJECT))
        if denial := next((at for at in words if text.words[at] in grammar_words("no_allergy")), None):
            yield range(first, stop), denial


def _opening_headings(tokens: Tokens, sections: pl.DataFrame) -> np.ndarray:
    opens = np.zeros(len(tokens), bool)
    opens[sections["first"].to_numpy()] = True
    heading = tokens.flagged(HEADING)
    first, stop = tokens.run_bounds(opens | (heading != tokens.before(heading)))
    after_opening = opens[first] | (tokens.before(opens & ~heading)[first])
    return np.repeat(after_opening, stop - first) & heading


def _without_answered(text: Clauses, cues: list[Cue]) -> list[Cue]:
    """A cue that answers a field does nothing else: "Fever: no  Cough: yes". One that answers none is dropped."""
    answers = {cue for cue in cues if cue.reach == ANSWER and backward.label(text, cue)}
    spent = {at for cue in answers for at in range(cue.first, cue.stop)}
    spent |= {cue.first for cue in cues if text.words[cue.first] == "?" and backward.is_answered(text, cue.first)}
    return [cue for cue in cues if cue in answers or not (cue.reach == ANSWER or cue.first in spent)]


def _list_below(text: Clauses, last: int) -> list[int]:
    """The items under a warning that ends in a colon: "Signs of a stroke:"."""
    stop = text.sentence(last, last + 1).stop
    leads_on = text.roles[stop - 1] == g.COLON and stop - last <= _LONGEST_OBJECT and text.same_document(last, stop)
    return forward.items(text, stop, ()) if leads_on else []


def _subject(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "[Angina] was not reported", but "he has not reported [angina]"."""
    perfect = text.role_before(cue.first) == g.VERB and text.words[cue.first - 1] in ("has", "have", "had")
    active = perfect or (text.role(cue.stop) == g.WORD and text.words[cue.stop] == "any")
    subject = backward.subject(text, cue, rivals)
    has_object = text.role(cue.stop) in (*g.NOMINAL, g.DEFINITE, g.THAT)
    if cue.flag == "negated" and has_object and (active or not subject) and text.has("particles", range(*cue[:2])):
        return forward.listed_phrases(text, cue, rivals)
    return subject


def _direct_object(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "She declined [surgery]", but not "she declined after surgery", nor "do not stop warfarin"."""
    if text.role(cue.stop) not in (*g.NOMINAL, g.DEFINITE, g.COLON) or text.words[cue.stop] in grammar_words(
        "sequence"
    ):
        return []
    if cue.flag == "historical" and named_habit(text, cue):  # "advised to stop smoking" is for `given_up` to judge
        return []
    if text.has("withholding", range(max(text.sentence(cue.first, cue.stop).start, cue.first - 3), cue.first)):
        return []
    return forward.next_phrase(text, cue, rivals)


def _enclosed(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "to rule [sepsis] out" and "we took [asthma] off her list"."""
    ruling = text.words[cue.stop - 1].startswith("rul")
    if not (ruling or text.has("records", range(cue.stop, cue.stop + 2 * _LONGEST_OBJECT))):
        return []
    at = cue.stop
    while text.role(at) in (*g.NOMINAL, g.DEFINITE, g.OF, g.OR, g.AND) and at < cue.stop + _LONGEST_OBJECT:
        if text.words[at] in ("out", "off"):
            break
        at += 1
    if text.role(at) == g.END:
        return []
    if ruling:
        closed = text.words[at] == "out"
    else:
        rest = range(at, min(at + 6, text.sentence(at, at + 1).stop))
        closed = text.words[at] in ("off", "from") and text.has("records", rest)
    return list(range(cue.stop, at)) if closed else []


def _prefixed(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "a non [smoker]". Before a noun, the two are part of a name: "non small cell cancer"."""
    goes_on = text.role(cue.stop + 1) in g.NOUNS and text.tokens.tag[cue.stop + 1] in (*tags.NOUNS, tags.JJ)
    return [cue.stop] if text.role(cue.stop) in g.NOUNS and not goes_on else []


def _ends_other_scopes(text: Clauses, cue: Cue) -> bool:
    """A cue that is a finding too does not: "risk of [anaphylaxis] to codeine"."""
    is_finding = text.words[cue.first] in grammar_words("reacting")
    return cue.reach not in _UNRIVALLED and not _can_be_denied(text, cue) and not is_finding


def _can_be_denied(text: Clauses, cue: Cue) -> bool:
    """As in "no opacity suspicious for pneumonia", which denies and does not doubt."""
    return cue.flag == "uncertain" and text.roles[cue.first] in (g.LINK, g.CARRIER) and not text.starts[cue.stop]


def _object_or_subject(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "The scan ruled out [embolism]", but "[embolism] ruled out by the scan"."""
    following = text.role(cue.stop)
    has_object = following in (*g.NOMINAL, g.DEFINITE, g.REASON, g.VERB, g.THAT, g.ADVERB)
    if has_object or (following == g.PREPOSITION and text.words[cue.stop] in grammar_words("causing")):
        scope = forward.next_phrase(text, cue, rivals)
        is_fact = cue.flag == "uncertain" and scope and text.has("known", range(scope[0] - 1, scope[0] + 2))
        return [] if is_fact else scope
    return backward.subject(text, cue, rivals)


def _both_sides(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    before = backward.phrase_before(text, cue.first, rivals)
    return before + forward.next_phrase(text, cue, rivals) if before else []


def _opened_phrase(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "negative [fever]" and "after negative [aspiration]". But "a negative chest film" was taken."""
    opens_item = text.role_before(cue.first) in (g.END, g.COMMA, g.COLON, g.BULLET, g.AND, g.PREPOSITION, g.VERB)
    opens = opens_item or text.tokens.tag[cue.first - 1] == tags.VBG  # "following negative aspiration"
    return forward.next_phrase(text, cue, rivals) if opens and text.role(cue.stop) in g.NOUNS else []


def _next_phrase(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """A lexicon's term may open with its cue, as "previous stroke" does. Its "absent pulse" is no denied finding."""
    scope = forward.next_phrase(text, cue, rivals)
    return [*range(cue.first, cue.stop), *scope] if scope and cue.flag != "negated" else scope


def _indication(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "p.r.n. [pain or fever]", but not "Tylenol p.r.n., asthma", nor "p.r.n. Temperature was 101"."""
    if text.role(cue.stop) in (g.COMMA, g.AND):
        return []
    scope = forward.listed_phrases(text, cue, rivals)
    is_new_sentence = scope and text.is_capitalised(scope[0]) and text.role(scope[-1] + 1) == g.VERB
    return [] if is_new_sentence else scope


def _listed_phrases(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """A term "denies fever" is denied, but a lexicon's "lack of coordination" or "allergy to latex" is a finding."""
    scope, opening = forward.listed_phrases(text, cue, rivals), text.words[cue.first]
    takes_flag = (
        opening in grammar_words("denying") if cue.flag == "negated" else opening not in grammar_words("reacting")
    )
    return [*range(cue.first, cue.stop), *scope] if scope and takes_flag else scope


# cues.toml explains these names.
_REACHES: dict[str, Reach] = {
    "before": _listed_phrases,
    "before_one": _next_phrase,
    "opening": _opened_phrase,
    "before_all": forward.up_to_verb,
    "before_clause": forward.rest_of_sentence,
    "verb": forward.predicate,
    "after": _subject,
    "object": _direct_object,
    "around": _enclosed,
    "prefix": _prefixed,
    "inverted": condition,
    "threshold": stock_comment,
    "after_one": backward.last_phrase,
    "either": _object_or_subject,
    "between": _both_sides,
    ANSWER: lambda text, cue, rivals: backward.label(text, cue),
    "clause": backward.clause,
    "consent": hazards,
    "advice": reasons_to_call,
    "habit": given_up,
    "indication": _indication,
    "relative": about_relative,
}


def _runs(tokens: Tokens, setter: np.ndarray, used: pl.DataFrame) -> pl.DataFrame:
    """The runs of tokens that one cue flagged, each with the row of that cue in `used`."""
    first, stop = tokens.run_bounds(setter != tokens.before(setter))
    flagged = setter[first] != _NO_CUE
    first, last = first[flagged], stop[flagged] - 1
    places = {"document": tokens.document[first], "start": tokens.start[first], "end": tokens.end[last]}
    return pl.DataFrame(places).hstack(used[setter[first]])
