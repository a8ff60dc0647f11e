"""Identifies a Terraform state by where it is kept.

Two projects may use one Argo CD and leave `owner` at its default. Neither may touch the other's local users, yet a
project whose state was lost in a killed apply must still recognize its own. So each user's owner marker has a digest of
where the state was first kept. Terraform runs this module as an `external` data source and remembers the first answer,
so the state may move later.
"""

import json
import os
from pathlib import Path

from kubegrant.expand.names import digest

# The settings by which backends name a state. The others are credentials and tuning, which may change at any time.
_LOCATION_SETTINGS = (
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
    """Returns a digest of the backend and the workspace that `terraform init` recorded in the current folder."""
    folder = Path(os.environ.get("TF_DATA_DIR") or ".terraform")
    backend_file, workspace_file = folder / "terraform.tfstate", folder / "environment"
    backend = json.loads(backend_file.read_bytes()).get("backend") if backend_file.exists() else None
    settings = backend["config"] if backend else {}
    location = {key: settings[key] for key in _LOCATION_SETTINGS if settings.get(key)}
    if not backend or backend["type"] == "local":
        location["path"] = str(Path(location.get("path", "terraform.tfstate")).resolve())
    workspace = os.environ.get("TF_WORKSPACE") or (
        workspace_file.read_text().strip() if workspace_file.exists() else "default"
    )
    return digest(json.dumps(location, sort_keys=True), workspace)


if __name__ == "__main__":
    print(json.dumps({"location": state_location()}))
