"""Removes the package index from a Pipfile.lock."""

import json
import sys
from pathlib import Path

path = Path(sys.argv[1])
lock = json.loads(path.read_text())
lock["_meta"]["sources"] = []
for package in [*lock["default"].values(), *lock["develop"].values()]:
    package.pop("index", None)
path.write_text(json.dumps(lock, indent=4, sort_keys=True) + "\n")
