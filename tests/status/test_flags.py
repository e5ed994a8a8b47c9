"""In each case, {phrase:FLAGS} must have just those of Negated, Uncertain, Other person, Hypothetical and Past."""

import re

import pytest
from helpers import sentences, terms_run

import termloom

CASES = """
No {ankle oedema:N}.
He denies fever, cough or {night sweats:N}.
He denies {night sweats:N} but has {ankle oedema:}.
No fever. {Night sweats:} continue.
No fever and she has {night sweats:}.
No fever during the {night sweats:}.
No {ankle oedema:N} on the {chest film:}.
No mass visualised on the {chest film:}.
No pain in the calf, {night sweats:N} or fever.
No evidence on the {chest film:} of {ankle oedema:N}.
No recurrence of the {skin rash:N}.
No lumps of the {left breast:}.
No increase in the {ankle oedema:} or {night sweats:}.
No change left {ankle oedema:}.
No moderate to large {joint effusion:N}.
No shadow is seen to suggest {lung abscess:N}.
No swelling or suggestion of {lung abscess:N}.
No vomiting, mild {skin rash:}.
No cough, {heart sounds:} normal.
No wheeze, complains of {night sweats:}.
No murmur, in keeping with a healed {valve lesion:P}.
A man in no {acute distress:N}.
She is not on {oral steroids:N} for her {skin rash:}.
She did not have {night sweats:N}, fever or a {skin rash:N}.
The {skin rash:} did not respond to {oral steroids:}.
Gout (never treated), {ankle oedema:}.
An MRI without gadolinium confirmed a {lung abscess:}.
A woman with no allergies developed a {skin rash:}.
{Joint effusion:N} is not seen.
He came with a {skin rash:} and {aortic dissection:N} was excluded.
The {chest film:} ruled out {aortic dissection:N}.
There was NO sign of {ankle oedema:N}.
Hip w/o {joint effusion:N}.
No sig. {ankle oedema:N}.
nil {skin rash:N}, nil {night sweats:N}
Negative {night sweats:N}, negative {skin rash:N}.
A negative {chest film:} was reassuring.
{Ankle oedema:N}: absent.
{Night sweats:N}: No  {Skin rash:}: Yes
{Night sweats:N} - nil
{Skin rash:N} (-) {Ankle oedema:} (+)
Skin: (-) {skin rash:N}
Denies: {night sweats:N}, {skin rash:N}.
No signs of:\\n* {ankle oedema:N}\\n* {skin rash:N}\\nShe has {night sweats:}.
The heart is normal with no thrill or {ankle oedema:N}\\n{Chest film:} to follow
Possible {aortic dissection:U}, {ankle oedema:}.
Possible mass on {chest film:}.
{Aortic dissection:U} cannot be excluded.
{Aortic dissection:U} hasn't been ruled out.
This does not rule out a {lung abscess:U}.
Admitted with ?{aortic dissection:U}.
Imp: ? {lung abscess:U}
{Lung abscess:U}, suspected.
The {skin rash:} is likely due to {oral steroids:U}.
{Lung abscess:U} versus {aortic dissection:U}.
Ddx: {lung abscess:U}, {aortic dissection:U}.
Her sister had an {aortic dissection:O}.
Dad - {lung abscess:O}
There is a record of {aortic dissection:O} in two brothers.
He has a son with a {skin rash:O}.
He lives with his wife, who has {night sweats:O}.
He came with his wife for a {skin rash:}.
Mum noticed a {skin rash:}.
His wife reports that he has {night sweats:}.
Her aunt has {ankle oedema:O}, but the patient has only {night sweats:}.
Her father was a cook. He died of an {aortic dissection:O}.
Her father is a cook. She has a {skin rash:}.
No family history of {aortic dissection:NO}.
Family history of {lung abscess:O} and a personal history of {skin rash:P}.
FH: {aortic dissection:O}\\nShe has {night sweats:}.
The risks, such as a {lung abscess:H}, were set out.
We discussed bleeding, infection and {aortic dissection:H}.
We discussed her {skin rash:}.
He has a {skin rash:} as well as a baby aspirin.
Tylenol 500 mg p.r.n. {Night sweats:} were noted.
He used to be on {oral steroids:P}.
She may benefit from {oral steroids:H}.
Ring the ward for fever or {night sweats:H}.
Return in two weeks for {ankle oedema:}.
If her {skin rash:} spreads or {night sweats:H} start, stop it.
Cream as needed for {skin rash:H}.
Antibiotics for {lung abscess:H} prevention.
Risk factors are smoking and {ankle oedema:}.
ALLERGIES: Penicillin gives a {skin rash:H}.
A man with a history of {lung abscess:P} and gout who has {night sweats:}.
A two-week history of {night sweats:}.
3/7 hx of {skin rash:}
She had a {lung abscess:P} ten years ago.
In 2004 he had an {aortic dissection:P}.
The {skin rash:} began two years ago.
The {joint effusion:P} has resolved.
Partial resolution of the {joint effusion:}.
Past history: {lung abscess:P}\\n\\nShe now has {night sweats:}.
☐ {Gout:N} ☒ {Epilepsy:} ☐ {Angina:N}
{Gout:N} ☐ {Epilepsy:} ☒ {Angina:N} ☐
Conditions: {Gout:N} [ ]  {Epilepsy:} [x]
- [ ] {gout:N}\\n- [x] {epilepsy:}
( ) {Gout:N} (X) {Epilepsy:}
☒ No {fever:N} ☒ {Wheeze:}
{Gout:N} Yes ☐ No ☒\\n{Epilepsy:} Yes ☒ No ☐
{Gout:N} ☐ Yes ☒ No {Epilepsy:} ☒ Yes ☐ No
☐ Yes ☒ No  {Gout:N}\\n☒ Yes ☐ No  {Epilepsy:}
Do you have {gout:N}?\\n☐ Yes\\n☒ No
Do you have {gout:}? ☒ Yes ☐ No
{Gout:U}: ☐ Yes ☐ No
{Gout:U}: ☐ Yes ☐ No ☒ Unsure
{Smoking:P}: ☐ Never ☒ Former ☐ Current
{Gout:N} | ☐ Yes | ☒ No\\n{Epilepsy:} | ☒ Yes | ☐ No
☐ | {Gout:N}\\n☒ | {Epilepsy:}
He had {gout:} ( ) and {angina:}.
Condition | Yes | No\\n{Gout:N} |  | X\\n{Epilepsy:} | X | \\n{Angina:U} |  |
 | Yes | No\\n{Gout:N} | ☐ | ☒\\n{Epilepsy:} | ☒ | ☐
Yes | No | Condition\\n | X | {Gout:N}\\nX |  | {Epilepsy:}
\tYes\tNo\\n{Gout:N}\t\tx\\n{Epilepsy:}\tx
Condition     Yes    No\\n{Gout:N}                 X\\n{Epilepsy:}      X
| Condition | Present |\\n|---|---|\\n| {Gout:N} | no |\\n| {Epilepsy:} | yes |
{Gout:N}|No\\n{Epilepsy:}|Yes
{Gout:N} | No | {Epilepsy:} | Yes
{Gout:N} | No\\n{epilepsy:} | Yes
1 | {Gout:N} | No\\n2 | {Epilepsy:} | Yes
{Gout:N}   no\\n{Epilepsy:}   yes
Condition | Controlled\\n{Epilepsy:} | No
Test | Date | Result\\n{Influenza:N} | 3 May | Not detected\\n{Norovirus:} | 3 May | Detected
{Influenza:N} | 3 May | Not detected
Relative | Condition | Age\\nAunt | {Gout:O} | 60\\nHalf-brother | {Angina:O} | 50\\n\\nHe has {epilepsy:}.
Condition | Self | Mother | Father\\n{Gout:O} |  | X | \\n{Epilepsy:} | X | X |
{Gout:O} | Father
Allergen | Reaction\\n{Codeine:H} | {Wheeze:H}\\n{Latex:H} | {Rash:H}\\n\\nHe has {epilepsy:}.
Family history | {Gout:O}, {angina:O}\\nAllergies | {Codeine:H}\\nSeen for | {Epilepsy:}
Allergies | None\\n{Epilepsy:} | Yes
Denies | {fever:N}, {wheeze:N}\\nReports | {rash:}
The patient denies:\\n- {fever:N}\\n- {wheeze:N}\\n\\n- {rash:}
Denies\\n• {fever:N}\\n• {wheeze:N}
He denies any of the following symptoms:\\n1. {Fever:N}\\n2. {Wheeze:N}\\nHe has a {rash:}.
- Denies:\\n  - {fever:N}\\n  - {wheeze:N}\\n- {Rash:} for a week
Denies:\\n{Fever:N}\\n{Night sweats:N}\\n{Wheeze:N}\\n\\n{Rash:} for a week
No evidence of\\n- {gout:N}\\n- {angina:N}
Family history:\\n- {gout:O}\\n- {angina:O}\\n\\nHe was admitted with {epilepsy:}.
Family history\\n\\n{Gout:O}\\n\\n{Angina:O}\\n\\nOn examination there is a {rash:}.
Past medical history:\\n{Gout:P}\\n\\nHe had {angina:P}.\\n\\nHe presents with a {rash:}.
3. Family History\\n{Gout:O}\\n4. Assessment\\n{Angina:}
PMH:\\n1. {Gout:P}\\n2. Allergies\\n3. {Angina:P}
--- Family history ---\\n{Gout:O}\\n*** Plan ***\\nTreat {angina:}
Family History   {Gout:O}   Assessment   {Angina:}
No {rash:N}   {Epilepsy:} well controlled
He was seen on the ward this morning and has had no further\\n\\n{wheeze:N} or {fever:N} since then.
No {fever:N}\\n\\n{wheeze:}
There was no {fever:N} or\\n\\n- Page 3 -\\n\\n{wheeze:N}.
No {fever:N}.\\nPage 2 of 3\\n{Gout:} is active.
Any {fever:N}, {wheeze:N} or {rash:N}? No
Q: Have you had {angina:N}?\\nA: Never.
Have you had {angina:}? Yes, last week.
{Angina:U}? Not sure
{Angina:U}? No {fever:N}.
{Nausea:N} and {vomiting:N}: denied
{Gout:} - likely due to {diuretics:U}
(+) {rash:} (-) {fever:N} (+) {wheeze:} (-) {angina:N}
(-) {fever:N}, (+) {wheeze:}
+{rash:} -{fever:N} -{night sweats:N}
ROS: -{fever:N}, -{wheeze:N}
Problems:\\n-{gout:}\\n-{angina:}
Swabs have not grown {Candida:N}.
Sputum failed to grow {Candida:N}.
{Candida:N}: no growth
No growth of the {nodule:}.
Seek help for any of the following:\\n- {fever:H}\\n- {wheeze:H}
When to call us:\\n• {Fever:H}\\n• {Wheeze:H}
Watch for:\\n{Fever:H}\\n{Wheeze:H}
Should a {rash:H} appear, ring us.
The {rash:} should settle and {fever:} may persist.
Results greater than 500 suggest {heart failure:H}.
A level below 30 is consistent with {iron deficiency:H}.
Elevated levels are associated with {heart failure:H}.
Her level was above 500, consistent with {heart failure:}.
The scan ruled {angina:N} out.
{Gout:N} was removed from the problem list.
We removed the {nodule:} from her arm.
He is a non {drinker:N}.
{Gout:P} - resolved
He declined {statins:N}.
She declined after a {stroke:}.
{Codeine:P} has been stopped.
He stopped taking {codeine:P}.
Do not stop {statins:}.
Avoid {codeine:H}.
{Codeine:N} 30 mg (not taking)
{Latex:H} allergy
She had {anaphylaxis:} to {codeine:H}.
There is a risk of {anaphylaxis:H} to {codeine:H}.
Call us if you have {anaphylaxis:H} to {codeine:H}.
She has ER(-) {breast cancer:}.
ROS: {nausea:N} (N) {wheeze:} (Y)
ROS: {nausea:N} (N) {wheeze:N} (N)
He denies fever and {night sweats:N} and reports {ankle oedema:}.
{Ethanol:N}  -  NEG\\n{Codeine:}  -  POS
He has declining {renal function:}.
He is declining {codeine:N}.
She has HER2 (-) {breast cancer:} and {gout:}.
{Breast cancer:} ER(-) PR(-)
Oral {nifedipine:} (N) and clonidine (C) were given.
{Night sweats:N} (N)\\n{Wheeze:} (Y)
Over 75% of women have {gout:} consistent with their age.
She was not given {codeine:N}.
She is not known to have {gout:NP}.
He denies trouble emptying the bladder, {fever:N} and {wheeze:N}.
No trouble with {wheeze:N}.
No problems with her {epilepsy:}.
Unable to elicit any {tenderness:N}.
Cirrhosis without ascites, {gout:}, {angina:}.
Abdomen soft without masses, {tenderness:N}, guarding.
{gout:N} and {angina:N}, which were excluded.
""".strip().splitlines()
MARK = re.compile(r"\{(.+?):([NUOHP]*)\}")
FLAGS = dict(zip("NUOHP", ["negated", "uncertain", "other_person", "hypothetical", "historical"], strict=True))


def plain(case):
    return MARK.sub(r"\1", case).replace("\\n", "\n")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    lexicon = tmp_path_factory.mktemp("lexicon") / "terms.txt"
    lexicon.write_text("\n".join({phrase.lower() for case in CASES for phrase, _ in MARK.findall(case)}))
    return terms_run([{"text": plain(case)} for case in CASES], lexicon=lexicon)


@pytest.mark.parametrize("case", CASES)
def test_each_mention_has_its_flags(run, case):
    mentions = run.mentions.filter(document_id=str(CASES.index(case) + 1))
    for mark in MARK.finditer(case):
        start = len(plain(case[: mark.start()]))
        found = mentions.filter(start=start, end=start + len(mark[1])).row(0, named=True)
        assert (mark[1], "".join(letter for letter, flag in FLAGS.items() if found[flag])) == (mark[1], mark[2])
        assert (found["cue"] is None) == (not mark[2])


def test_the_cue_is_the_words_or_heading_that_set_the_flags(run):
    new = run.apply(["He DENIES night sweats.", "Family Hx: no lung abscess"])
    assert new.mentions.filter("longest")["cue"].to_list() == ["DENIES", "no; Family Hx"]


def test_each_term_has_the_counts():
    texts = [
        "Ankle oedema.",
        "No ankle oedema.",
        "Possible ankle oedema.",
        "Mother has ankle oedema.",
        "Old ankle oedema.",
    ]
    counts = terms_run(texts).terms.filter(term="ankle oedema").select("^.*frequency$").row(0, named=True)
    assert counts == {
        "frequency": 5,
        "document_frequency": 5,
        "affirmed_frequency": 3,
        "negated_frequency": 1,
        "uncertain_frequency": 1,
        "present_frequency": 2,
        "patient_frequency": None,
        "present_patient_frequency": None,
    }


def test_a_denial_is_no_part_of_a_term():
    run = terms_run(sentences("acute distress") + ["nil acute distress today", "He is in no acute distress (NAD)."] * 2)
    assert run.terms.filter(run.terms["term"].str.contains("^(?i)(no|nil) ")).is_empty()


def test_a_mention_that_holds_its_closing_cue_is_not_flagged():
    run = terms_run(sentences("influenza vaccine"))
    assert run.mentions.filter(text="influenza vaccine")["hypothetical"].to_list() == [False] * 5


def test_a_word_that_its_note_defines_as_an_abbreviation_is_no_cue():
    texts = [
        *sentences("tissue damage"),
        "Nitric oxide (NO) was measured. NO causes tissue damage and NO tissue damage.",
    ]
    assert not terms_run(texts).mentions["negated"].any()


def test_users_can_add_and_disarm_cues(write):
    cues = write("cues.toml", '[negated]\nbefore = ["sans"]\nignore = ["free of"]\n[historical]\nafter = ["long gone"]')
    run = terms_run(sentences("skin rash"), cues=cues)
    new = run.apply(["Sans skin rash.", "Free of skin rash.", "Skin rash long gone."])
    assert new.mentions["cue"].to_list() == ["Sans", None, "long gone"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[denied]", "no .denied."),
        ('[negated]\nprior = ["a"]', "no list 'prior'"),
        ('[headings]\nplan = "x"', "write plan"),
    ],
)
def test_a_malformed_cues_file_says_how_to_write_it(write, content, message):
    with pytest.raises(termloom.TermloomError, match=message):
        terms_run(["A note."], cues=write("cues.toml", content))


def test_negated_mentions_can_be_left_out_of_the_topics(demo, notes):
    without = termloom.fit(notes, drop_negated=True, iterations=10)
    assert without.vocabulary["frequency"].sum() < demo.vocabulary["frequency"].sum()
    assert (
        without.vocabulary.filter(token="chest_pain")["frequency"].item()
        < demo.terms.filter(term="chest pain")["frequency"].item()
    )


def test_a_note_in_another_language_has_no_status_and_only_its_owner_sees_its_id(write):
    drugs = "metformin lisinopril atorvastatin omeprazole amlodipine bisoprolol ramipril apixaban gliclazide digoxin"
    texts = {"spanish-1": "Sin asma. Niega diabetes.", "english-1": "She has diabetes.", "list-1": f"diabetes {drugs}"}
    run = terms_run([{"id": name, "text": text} for name, text in texts.items()], lexicon=write("l.txt", "diabetes"))
    cohort = run.cohort(write("conditions.toml", 'diabetes = ["diabetes"]'))
    assert cohort.documents["diabetes"].to_list() == [None, "present", "present"]
    assert run.terms.filter(term="diabetes")["present_frequency"].item() == 2
    shared, private = (warning for warning in run.warnings if "English" in warning)
    assert "spanish-1" in private
    assert "spanish-1" not in shared


def test_a_doubled_carriage_return_is_one_line_break(run):
    assert run.apply(["She has no problems with\r\r\nGout."]).mentions["negated"].to_list() == [True]


def test_masks_are_no_topic_tokens(notes):
    masked = [f"{note['text']} Seen by ZZZZZ with [__PPP__] for {n} days." for n, note in enumerate(notes[:30:2])]
    tokens = termloom.fit(masked + [note["text"] for note in notes[1:30:2]], iterations=10).vocabulary["token"]
    assert not tokens.str.contains("(?i)zzzzz|ppp").any()


def test_a_leaflet_says_nothing_of_a_patient_but_a_letter_does():
    advice = "Gout is common. People often get it in a toe, which may swell. You can rest it, and drink water. " * 5
    letter = "You were seen on Monday. Your toe was red and you had gout. " + advice
    cells = terms_run([advice, letter], glossary="clinical").cohort(["gout"]).documents["gout"]
    assert cells.to_list() == [None, "present"]
