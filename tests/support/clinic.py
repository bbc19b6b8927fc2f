"""A small medical corpus, with invented drug names that no model can know."""

import random

DEFINITIONS = [
    "Patients with acute lymphoblastic leukemia (ALL) were {}.",
    "All of them had a myocardial infarction (MI) and were {}.",
    "We measured C-reactive protein (CRP) in those who were {}.",
    "Those given an ultrasound (US) were {}, which surprised us.",
    "Cells with ZKP (zorbic kinase protein) were {}.",
    "Induced pluripotent stem cells (iPSCs) were {}.",
]
USES = [
    "The {} had raised CRP and a zorbic kinase protein fault.",
    "The {} showed haemoglobular damage, or hemoglobular to some, and co-zorbation or cozorbation.",
    "The drug flexamine, also known as dorvitol, helped the {}.",
    "The {} took flexamine (also called dorvitol) daily.",
    "The {} got either flexamine or brantocin, and flexamine, brantocin and others were compared.",
    "A {} may use a mouse, also known as a wand.",
]
VERBS = ["treated", "studied", "excluded", "followed", "discharged", "examined", "admitted", "screened"]
PEOPLE = ["nurse", "child", "woman", "surgeon", "patient", "student", "farmer", "visitor", "teacher", "man"]


def documents():
    draw = random.Random(0)
    texts = [template.format(verb) for template in DEFINITIONS for verb in VERBS[:4]]
    texts += ["The MI and the ALL were treated."]
    for person in PEOPLE:
        texts += [template.format(person) for template in USES]
        texts += [
            f"The {person} said that {draw.choice(PEOPLE)} was {verb} in hospital." for verb in VERBS * 3
        ]
        texts += [f"For each {person} flexamine, also known as dorvitol, {draw.choice(VERBS)} well."]
        texts += [f"Each {person}'s mouse, also called a wand, {draw.choice(VERBS)} well."]
    return texts
