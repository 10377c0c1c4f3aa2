"""sentence-transformers: `python encode_many.py MODEL FILE`, beside Sayso's vectors in FILE.npy."""

import csv
import json
import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

model, path = SentenceTransformer(sys.argv[1]), Path(sys.argv[2])
with path.open(encoding="utf-8", newline="") as file:
    texts = [row["text"] for row in csv.DictReader(file)]
model.encode(texts[:100])
start = time.perf_counter()
vectors = model.encode(texts, normalize_embeddings=True)
seconds = time.perf_counter() - start
cosines = (vectors * np.load(path.with_suffix(".npy"))).sum(axis=1).tolist()
print(json.dumps({"seconds": seconds, "mean": np.mean(cosines), "lowest": min(cosines)}))
