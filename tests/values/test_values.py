"""Each case is a model-written note, and the rows that it should give, written as `name = comparator number unit`."""

import polars as pl
import pytest
from helpers import terms_run

MEASUREMENTS = {
    "Echo: LVEF 30-35%.": ["ejection fraction = 30-35 %"],
    "The ejection fraction by echocardiogram was estimated at less than 20%.": ["ejection fraction = <20 %"],
    "Left ventricular ejection fraction (LVEF) of 0.25.": ["ejection fraction = 0.25 1"],
    "EF is between 40 and 45 percent.": ["ejection fraction = 40-45 %"],
    "BP 140/90, HR 72, temp 98.6.": [
        "systolic blood pressure = 140 mm[Hg]",
        "diastolic blood pressure = 90 mm[Hg]",
        "heart rate = 72 /min",
        "temperature = 98.6 [degF]",
    ],
    "Her blood pressure was 85 systolic.": ["systolic blood pressure = 85 mm[Hg]"],
    "Labs: Na 140 K 4.1 Cl 101": ["sodium = 140 mmol/L", "potassium = 4.1 mmol/L", "chloride = 101 mmol/L"],
    "Temperature 38,5 °C.": ["temperature = 38.5 Cel"],
    "He had a fever of 102.": ["temperature = 102 [degF]"],
    "Heart rate in the 130s.": ["heart rate = 130-139 /min"],
    "ECG shows sinus rhythm at a rate of 77.": ["heart rate = 77 /min"],
    "Platelet count, 131,000/µL.": ["platelet count = 131000 /uL"],
    "White cell count 18.3 x 10^9/L with 80% neutrophils.": [
        "white blood cell count = 18.3 10*9/L",
        "neutrophil count = 80 %",
    ],
    "He had an elevated white count of 17.2.": ["white blood cell count = 17.2 10*3/uL"],
    "Weight 7 pounds 4 ounces.": ["weight = 7.25 [lb_av]"],
    "Height 5 feet 4 inches.": ["height = 64 [in_i]"],
    "Pulse sitting: 74.": ["heart rate = 74 /min"],
    "On p.r.n. labetalol for a systolic pressure greater than 200.": ["labetalol frequency as needed"],
    "Weight 180.": ["weight = 180"],
    "Chest pain 7/10.": ["pain score = 7"],
    "Muscle strength 4+/5.": ["muscle strength = 4"],
    "Base excess -4.": ["base excess = -4"],
    "ALT -45.": ["alanine aminotransferase = 45"],
    "eGFR >60 mL/min/1.73 m2.": ["estimated glomerular filtration rate = >60 mL/min/{1.73_m2}"],
    "Digoxin level was 1.2 ng/mL.": ["digoxin level = 1.2 ng/mL"],
    "Vitamin D was 18.": ["vitamin D level = 18"],
    "The zorbaline level was 12 pmol/L.": ["zorbaline = 12 pmol/L"],
    "Pericardial glucose was 40 mg/dL.": ["pericardial glucose = 40 mg/dL"],
    "There is a 3 x 4.5 cm cyst.": ["cyst = 4.5 cm"],
    "The polyp in the sigmoid colon measures 8 mm.": ["polyp = 8 mm"],
    "Creatinine on 3/10/2021 was 2.4.": ["creatinine = 2.4 mg/dL"],
    "O2 98% on room air.": ["oxygen saturation = 98 %"],
    "Sats on room air 90%.": ["oxygen saturation = 90 %"],
    "Gleason 3+4=7.": ["Gleason score = 7"],
    "Hct 30.1 L": ["hematocrit = 30.1 %"],
    "A1c at goal, 6.5%.": ["hemoglobin A1c = 6.5 %"],
    "Na-134, K-3.4, Cr-1.9": ["sodium = 134 mmol/L", "potassium = 3.4 mmol/L", "creatinine = 1.9 mg/dL"],
    "Allergies: penicillin\nWeight: 70 kg": ["weight = 70 kg"],
    "If the EF is 30%, refer.": ["ejection fraction = 30 % hypothetical"],
}
WHOSE = {
    "CSF: glucose 55 mg/dL, with serum glucose 90.": [
        "cerebrospinal fluid glucose = 55 mg/dL",
        "blood glucose = 90 mg/dL",
    ],
    "Hemoglobin and hematocrit are 14 and 41.": ["hemoglobin = 14 g/dL", "hematocrit = 41 %"],
    "A1c 8.2% (was 9.1%).": ["hemoglobin A1c = 8.2 %", "hemoglobin A1c = 9.1 % historical"],
    "Sodium and potassium were 140 and 4.1.": ["sodium = 140 mmol/L", "potassium = 4.1 mmol/L"],
    "BUN/creatinine 28/1.4.": ["blood urea nitrogen = 28", "creatinine = 1.4 mg/dL"],
    "H&H 10.2/31.": ["hemoglobin = 10.2 g/dL", "hematocrit = 31 %"],
    "EF improved from 25% to 40%.": ["ejection fraction = 25 % historical", "ejection fraction = 40 %"],
    "Creatinine 1.7, down from 2.3.": ["creatinine = 1.7 mg/dL", "creatinine = 2.3 mg/dL historical"],
    "Pulse 86, 95% on room air.": ["heart rate = 86 /min"],
    "His father had an EF of 20%.": ["ejection fraction = 20 % other_person"],
    "Sodium | 135-145 | 128 | mmol/L": ["sodium = 128 mmol/L"],
    "Potassium | 5.9 | mmol/L | 3.5-5.0": ["potassium = 5.9 mmol/L"],
    "Date | Sodium | Potassium\n1/2/2021 | 131 | 5.2\nNormal | 135-145 | 3.5-5.0": [
        "sodium = 131 mmol/L",
        "potassium = 5.2 mmol/L",
    ],
    "Hemoglobin\tPlatelets\n9.1\t88": ["hemoglobin = 9.1 g/dL", "platelet count = 88 10*3/uL"],
    "Potassium 4.1 (3.5-5.0).": ["potassium = 4.1 mmol/L"],
    "Lipase 378 U/L (normal range 10-140 U/L).": ["lipase = 378 U/L"],
    "TSH (normal 0.4-4.0) was 9.1.": ["thyroid-stimulating hormone = 9.1"],
    "INR 1.6, goal 2-3.": ["international normalized ratio = 1.6"],
}
NO_VALUE = [
    "Goal INR 2-3.",
    "Keep oxygen saturation above 92%.",
    "Hold for a heart rate under 50 or a systolic pressure under 90.",
    "An HbA1c above 6.5% indicates diabetes.",
    "The normal range for sodium is 135-145.",
    "Weight down 2.4 kg.",
    "She has weight loss of 10 pounds.",
    "She has lost 40 pounds of weight.",
    "Normal ranges for TSH and free T4 are 0.5-4.7 mIU/L and 0.8-1.8 ng/dL.",
    "Creatinine rose by 0.4.",
    "Check creatinine in 2 weeks.",
    "Repeat hemoglobin on 3/10.",
    "Plan:\n1. Check potassium\n2. Recheck weight\n3. Home",
    "Blood pressure at 10:30 was not taken.",
    "Fever for 3 days.",
    "A polyp at 20 cm was removed.",
    "She stopped Lasix a week ago.",
    "Her mother is 80 years old.",
    "He lives with his 5-year-old son.",
    "She had a tonsillectomy at age 12.",
    "It began when she was 12 years old.",
    "Gestational age: unknown. A 3-day-old infarct.",
    "A 16 F catheter was placed.",
]
DRUGS = {
    "Metformin 500 mg p.o. b.i.d.": ["metformin dose 500 mg", "metformin route oral", "metformin frequency 2 /d"],
    "Given 40 mg of IV Lasix.": ["furosemide dose 40 mg", "furosemide route intravenous"],
    "Aspirin 81 mg daily Plavix 75mg": ["aspirin dose 81 mg", "aspirin frequency 1 /d", "clopidogrel dose 75 mg"],
    "She took Tylenol and 50 mg Benadryl.": ["diphenhydramine dose 50 mg"],
    "Ibuprofen one to two tablets q4-6h for pain as needed.": [
        "ibuprofen dose 1-2 {tablet}",
        "ibuprofen frequency 4-6 /d",
        "ibuprofen frequency as needed",
    ],
    "Methotrexate 15 mg/m2 once a week.": ["methotrexate dose 15 mg/m2", "methotrexate frequency 0.142857 /d"],
    "Prednisone was tapered from 60 mg to 5 mg.": ["prednisone dose 60 mg historical", "prednisone dose 5 mg"],
    "Potassium 20 mEq daily.": ["potassium dose 20 meq", "potassium frequency 1 /d"],
    "Takes Zorvatrex 25 mg three times a day.": ["zorvatrex dose 25 mg", "zorvatrex frequency 3 /d"],
    "Lasix 1 tablet 2 (two) times daily.": ["furosemide dose 1 {tablet}", "furosemide frequency 2 /d"],
    "Treated with IV antibiotics.": ["antibiotic route intravenous"],
    "Lasix 40 mg, and weigh daily.": ["furosemide dose 40 mg"],
}
PEOPLE = {
    "A 71-year-old right-handed man.": ["age = 71 a", "sex = male"],
    "80 yo woman with cough.": ["age = 80 a", "sex = female"],
    "64F with chest pain.": ["age = 64 a", "sex = female"],
    "History from her husband: This 67 y/oRHF fell.": ["age = 67 a"],
    "Age: 45\nSex: M": ["age = 45 a", "sex = male"],
    "This is a seventy-one-year-old lady.": ["age = 71 a", "sex = female"],
    "A 6-month-old baby girl, born to a 25-year-old woman.": ["age = 6 mo", "sex = female"],
    "A 40-year-old mother of two. Her 70-year-old father has gout.": ["age = 40 a"],
    "A 50-year-old man. The kidney came from a 23-year-old woman.": ["age = 50 a", "sex = male"],
}
CASES = MEASUREMENTS | WHOSE | {text: [] for text in NO_VALUE} | DRUGS | PEOPLE


@pytest.fixture(scope="module")
def values():
    return terms_run([{"id": text, "text": text} for text in CASES], glossary="clinical").values


def in_words(row):
    amount = "-".join(f"{row[end]:g}" for end in ("number", "high") if row[end] is not None)
    said = (row["comparator"] or "") + amount, row["unit"], row["category"]
    flags = [flag for flag in ("historical", "other_person", "hypothetical") if row[flag]]
    return " ".join(filter(None, [row["name"], row["attribute"].replace("value", "="), *said, *flags]))


@pytest.mark.parametrize("text", CASES)
def test_a_note_gives_just_its_values(values, text):
    rows = values.filter(document_id=text).iter_rows(named=True)
    assert list(map(in_words, rows)) == CASES[text]


def test_offsets_hold_the_value_and_its_subject(values):
    def cut(start, end):
        return pl.col("document_id").str.slice(pl.col(start), pl.col(end) - pl.col(start))

    assert values.select((cut("start", "end") == pl.col("text")).all()).item()
    subjects = values.filter(document_id="Echo: LVEF 30-35%.").select(cut("subject_start", "subject_end"), "text")
    assert subjects.rows() == [("LVEF", "30-35%")]
    assert values.filter(pl.col("name").is_in(["age", "sex"]))["subject_start"].is_null().all()
