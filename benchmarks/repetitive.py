"""Traffic made from a published corpus, which holds each phrasing about once.

Real traffic repeats its phrasings, with padding and slips.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import Row

OPENERS = [
    *("hi", "hello there", "good morning", "hey", "um", "okay so", "yes", "sorry to bother you"),
    *("quick question", "hi, I hope you can help.", "right, well", "this is my second try,"),
]
CLOSERS = [
    *("please", "thanks", "thank you so much", "if possible", "as soon as you can", "you know"),
    *("can you look into it", "it is quite urgent", "and I have been waiting a while", "today"),
]
# Long enough to hide from the encoder that two texts are one phrasing.
ASIDES = [
    *("I spoke to one of your colleagues earlier and got cut off", "bear with me, I am driving"),
    *("my neighbour said that you would be the people to ask", "I tried the website first"),
    *("I am not very good with this sort of thing", "I only have five minutes before a meeting"),
    *("I am asking on behalf of my father", "excuse the noise, we have the builders in"),
    *("I am ringing from the office today", "I wrote last week and heard nothing back"),
]
MIN_PHRASINGS = 8  # of a label that is used


class Kind(NamedTuple):
    rows: int
    labels: int
    phrasings: tuple[int, int]  # of each label
    asides: float = 0  # the share of texts with one
    labels_a_type: int = 1  # a published label is tighter than most real reasons for contact
    noise: tuple[float, float] = (0.2, 0.5)
    skew: tuple[float, float] = (0.5, 1.5)  # of the phrasings' popularity


KINDS = [
    Kind(2500, 24, (8, 50)),
    Kind(6000, 24, (8, 50)),
    Kind(2500, 24, (8, 50), asides=0.25),
    Kind(2500, 60, (4, 20), asides=0.25, labels_a_type=3),
    Kind(5000, 60, (4, 20), asides=0.1, labels_a_type=3),
    # Where rules take out the slight padding, few of the repeats that remain look like repeats.
    Kind(3000, 30, (15, 40), asides=0.35, noise=(0.02, 0.12), skew=(0.3, 0.8)),
    Kind(3000, 80, (4, 14), asides=0.35, labels_a_type=4, noise=(0.02, 0.12), skew=(0.3, 0.8)),
]


def repeated(rows: list[Row], kind: Kind, random: np.random.Generator) -> list[Row]:
    """A few phrasings of some of the labels, both of skewed popularity."""
    by_label = defaultdict(list)
    for row in dict.fromkeys(rows):
        by_label[row.label].append(row)
    common = [own for own in by_label.values() if len(own) >= MIN_PHRASINGS]
    traffic = []
    chosen = random.permutation(len(common))[: kind.labels]
    for label, share in zip(chosen, random.dirichlet(np.full(len(chosen), 1.5)), strict=True):
        phrasings = random.permutation(len(common[label]))[: random.integers(*kind.phrasings)]
        popularity = random.lognormal(0, random.uniform(*kind.skew), len(phrasings))
        drawn = random.choice(phrasings, round(share * kind.rows), p=popularity / popularity.sum())
        traffic += [common[label][phrasing] for phrasing in drawn]
    noise = random.uniform(*kind.noise)
    return [row._replace(text=_padded(row.text, noise, kind.asides, random)) for row in traffic]


def _padded(text: str, noise: float, asides: float, random: np.random.Generator) -> str:
    """The text with an opener and a closer, each with chance `noise`, and half as often a typo."""
    if random.random() < noise / 2:
        dropped = random.integers(len(text))
        text = text[:dropped] + text[dropped + 1 :]
    if random.random() < asides:
        text = ", ".join(random.permutation([text, random.choice(ASIDES)]))
    if random.random() < noise:
        text = f"{random.choice(OPENERS)} {text}"
    if random.random() < noise:
        text = f"{text} {random.choice(CLOSERS)}"
    return text
