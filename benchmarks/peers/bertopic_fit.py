"""BERTopic with its defaults, on Sayso's encoder: `python bertopic_fit.py FILE...`.

Prints the seconds and the topics of each fit, as JSON. It imports nothing of Sayso, so that it
can run in an environment of its own.
"""

import csv
import json
import sys
import time
from pathlib import Path

from bertopic import BERTopic
from sentence_transformers import SentenceTransformer

encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
fits = []
for name in sys.argv[1:]:
    with Path(name).open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    start = time.perf_counter()
    topics, _ = BERTopic(embedding_model=encoder).fit_transform(texts)
    fits.append({"seconds": time.perf_counter() - start, "topics": [int(t) for t in topics]})
print(json.dumps(fits))
