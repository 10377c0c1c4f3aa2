"""Fill a folder with the built-in encoders, laid out as `SAYSO_ENCODER_DIR` is read."""

import shutil
import sys
from pathlib import Path

from sayso_reducer.encoder.files import ENGLISH, MULTILINGUAL, checked, fetch_model

for model in (ENGLISH, MULTILINGUAL):
    fetched = fetch_model(model=model)
    for name in model.files:
        target = Path(sys.argv[1], model.subfolder, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(checked(fetched, model, name), target)
