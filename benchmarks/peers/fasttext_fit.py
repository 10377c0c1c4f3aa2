"""fastText: `python fasttext_fit.py TRAIN TEST` prints its label for each test row, as JSON."""

import csv
import json
import random
import re
import sys
import tempfile
from pathlib import Path

import fasttext


def read(path: str) -> list[tuple[str, str]]:
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return [(" ".join(re.findall(r"\w+", row["text"].lower())), row["label"]) for row in rows]


train = read(sys.argv[1])
random.Random(0).shuffle(train)  # fastText reads in order, and the files are sorted by label
with tempfile.NamedTemporaryFile("w", encoding="utf-8") as lines:
    lines.writelines(f"__label__{label} {text}\n" for text, label in train)
    lines.flush()
    model = fasttext.train_supervised(
        lines.name, epoch=50, lr=0.5, wordNgrams=2, minn=2, maxn=5, thread=2, verbose=0
    )
labels, _ = model.predict([text for text, _ in read(sys.argv[2])])
print(json.dumps([best.removeprefix("__label__") for (best,) in labels]))
