"""A cohort from one name. Each case is a name, the status that the note must have (- for none), and the note."""

import pytest
from helpers import terms_run

CASES = """
renal failure | present | She has kidney failure.
heart attack | present | Admitted with an NSTEMI.
myocardial infarction | present | Two heart attacks before the age of fifty.
anaemia | present | He is anemic.
syncope | present | She fainted in church.
hyponatremia | present | Her sodium was low.
hyponatremia | - | Her sodium was low normal.
tachycardia | present | Heart rate elevated, and dizzy.
hypertension | - | His blood pressure was high in the ambulance.
death | present | He was admitted with possible sepsis and died the next day.
death | present | Death occurred overnight, from complications of an infection.
death | present | She was given comfort care and expired at noon.
hypertension | - | A hypertensive response to exercise.
death | - | The vaccine had expired.
stroke | uncertain | He wasn't sure if it was a stroke.
syncope | - | The pulses are faint.
fever | present | chills, fever up to 39
beta blocker | present | Takes Toprol each morning.
paracetamol | present | He was given Percocet.
anticoagulant | - | He takes aspirin.
hysterectomy | present | She had a TAH.
colon cancer | present | Carcinoma of the sigmoid colon.
lung cancer | present | A carcinoma of the upper lobe of the right lung.
liver cancer | - | Metastatic carcinoma in the liver.
back pain | present | Pain in the neck and back.
back pain | - | Pain in the back of the head.
chest pain | - | Pain in the neck, and chest is clear.
chest pain | - | No pain in the chest wall muscles was elicited, only a rash.
knee pain | present | Right knee joint pain.
neck pain | present | He has neck and shoulder pain.
diabetic nephropathy | - | She has diabetes and kidney disease.
hepatitis C | present | He has hepatitis B and C.
hepatitis A | present | she caught hepatitis a.
hepatitis A | - | With hepatitis a yellow colour is common.
wrist fracture | present | Fracture left wrist.
ankle swelling | present | Her ankle is very swollen.
ankle swelling | - | Her ankle is not swollen.
inguinal hernia | present | Hernia, inguinal.
type 1 diabetes | present | Diabetes mellitus, type I, since childhood.
diabetes | present | She has diabetic retinopathy.
diabetes | - | Central diabetes insipidus.
diabetes | - | She has gestational diabetes.
hypertension | - | Known PAH, on sildenafil for this pulmonary arterial hypertension.
hypertension | - | Hypertension, pulmonary.
hernia | present | He had a hernia repair.
epilepsy | - | A leaflet from the Epilepsy Foundation.
insulin | - | She has insulin resistance.
gout | - | It is pseudo-gout.
AIDS | - | She walks with two aids.
fever | absent | He is afebrile.
allergy | absent | ALLERGIES: She has no known drug allergies.
allergy | present | ALLERGIES: Latex.
radiculopathy | present | Several lumbar radiculopathies.
shortness of breath | present | She is dyspnoeic.
depression | - | There is a depression of the left frontal bone.
smoker | - | He saw thick smoke in the kitchen.
gout | - | Two of his friends have gout.
loss of appetite | present | She has no appetite.
cold | uncertain | She has a cold.
cold | present | She has a head cold.
laxative | present | She takes MiraLax.
asthma | absent | She is non-asthmatic.
nausea | absent | No n/v.
smoker | absent | He is a non-pipe smoker.
smoker | absent | Cigarettes none.
rash | present | Rash 2 days post vaccine.
headache | present | I had to go to the clinic for a headache.
asthma | present | The wheeze is likely from her known asthma.
wound breakdown | present | There was breakdown of the left wound.
smoker now | present | He smokes, and was advised to quit smoking.
smoker now | present | He has smoked for thirty years.
smoker now | present | She quit in May but smokes again.
smoker now | present | He smokes daily. He quit drinking in May.
smoker now | - | A heavy smoker, two packs a day. Quit 3 years ago.
smoker now | - | She used to smoke a pack a day.
smoker now | - | Her father smokes outside.
digoxin now | - | She is off digoxin.
digoxin now | - | Medications: digoxin. Plan: digoxin is discontinued.
digoxin now | present | Digoxin was stopped in May. She now takes digoxin 125 mcg.
digoxin now | present | Past medical history: atrial fibrillation, on digoxin.
statin now | present | Simvastatin was stopped, and atorvastatin started.
statin now | present | Medications: Tylenol p.r.n., Crestor 10 mg.
opioid now | present | Continue p.r.n. morphine.
"""
ROWS = [line.split(" | ") for line in CASES.strip().splitlines()]


@pytest.fixture(scope="module")
def cells():
    run = terms_run([note for _, _, note in ROWS], glossary="clinical")
    conditions = {name: {"terms": [name.removesuffix(" now")], "historical": " now" not in name} for name, _, _ in ROWS}
    return run.cohort(conditions).documents


@pytest.mark.parametrize("number", range(len(ROWS)), ids=[note for _, _, note in ROWS])
def test_a_name_finds_what_it_means(cells, number):
    name, status, _ = ROWS[number]
    found = cells[name][number]
    assert found != "present" if status == "-" else found == status
