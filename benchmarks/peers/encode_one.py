"""sentence-transformers: `python encode_one.py FILE` prints the seconds for each text alone."""

import csv
import json
import sys
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer

model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
seconds = []
with Path(sys.argv[1]).open(encoding="utf-8", newline="") as file:
    for row in csv.DictReader(file):
        start = time.perf_counter()
        model.encode(row["text"])
        seconds.append(time.perf_counter() - start)
print(json.dumps(seconds))
