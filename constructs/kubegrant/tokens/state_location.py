"""Tells Terraform states apart by where they are kept.

Two projects may use one Argo CD and leave `owner` at its default. Neither may touch the other's accounts, yet a project
whose state was lost in a killed apply must still know its own. So each account records a digest of where its state was
first kept. Terraform runs this as an `external` data source, and remembers the first answer, so that state may move.
"""

import json
import os
from pathlib import Path

from kubegrant.expand.names import digest

# The settings by which backends name a state. The others are credentials and tuning, which may change at any time.
_NAMING = (
    "address",
    "bucket",
    "container_name",
    "hostname",
    "key",
    "namespace",
    "organization",
    "path",
    "prefix",
    "schema_name",
    "secret_suffix",
    "storage_account_name",
    "workspaces",
)


def state_location() -> str:
    """For the folder in which Terraform runs this program, from what `terraform init` noted there."""
    folder = Path(os.environ.get("TF_DATA_DIR") or ".terraform")
    noted, chosen = folder / "terraform.tfstate", folder / "environment"
    backend = json.loads(noted.read_bytes()).get("backend") if noted.exists() else None
    settings = backend["config"] if backend else {}
    location = {key: settings[key] for key in _NAMING if settings.get(key)}
    if not backend or backend["type"] == "local":
        location["path"] = str(Path(location.get("path", "terraform.tfstate")).resolve())
    workspace = os.environ.get("TF_WORKSPACE") or (chosen.read_text().strip() if chosen.exists() else "default")
    return digest(json.dumps(location, sort_keys=True), workspace)


if __name__ == "__main__":
    print(json.dumps({"location": state_location()}))
