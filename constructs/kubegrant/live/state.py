"""What a step can learn from the Terraform that runs it: where the state is kept, and what that holds."""

import json
import mmap
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from kubegrant.base.problems import KubegrantError
from kubegrant.expand.addresses import address_for
from kubegrant.expand.names import digest
from kubegrant.kube.markers import has_our_label
from kubegrant.kube.objects import ObjectKey, nested
from kubegrant.kube.owners import OWNER
from kubegrant.live import stack_file

if TYPE_CHECKING:
    import psutil

# The settings by which backends name a state. The others are credentials and tuning, which may change at any time.
_LOCATION_SETTINGS = (
    *("address", "bucket", "container_name", "hostname", "key", "namespace", "organization", "path", "prefix"),
    *("schema_name", "secret_suffix", "storage_account_name", "workspaces"),
)
_FULLY_ADDRESSED = ("azurerm", "gcs", "http", "s3")  # no file, such as a kubeconfig, says where their state is
# The provider's resources with a schema of their own that kubegrant has written, with the kind of each.
_TYPED_KINDS = {
    "kubernetes_cluster_role_v1": "ClusterRole",
    "kubernetes_cluster_role_binding_v1": "ClusterRoleBinding",
    "kubernetes_cron_job_v1": "CronJob.batch",
    "kubernetes_deployment_v1": "Deployment.apps",
    "kubernetes_namespace_v1": "Namespace",
    "kubernetes_role_v1": "Role",
    "kubernetes_role_binding_v1": "RoleBinding",
    "kubernetes_secret_v1": "Secret",
    "kubernetes_service_account_v1": "ServiceAccount",
}


@dataclass(frozen=True)
class Location:
    """Where a state is kept. Clusters hold digests of this, so how they are made never changes."""

    settings: Mapping[str, Any]
    workspace: str
    is_local: bool

    @classmethod
    def current(cls, stack_folder: Path = Path()) -> Self:
        """Returns the backend and the workspace that `terraform init` recorded in a stack's folder."""
        backend_file = _data_folder(stack_folder) / "terraform.tfstate"
        backend = json.loads(backend_file.read_bytes()).get("backend") if backend_file.exists() else None
        return cls.of_backend(backend, stack_folder)

    @staticmethod
    def is_recorded(stack_folder: Path) -> bool:
        """Returns whether `terraform init` has run in the stack's folder."""
        return (_data_folder(stack_folder) / "terraform.tfstate").exists()

    @classmethod
    def of_backend(cls, backend: Mapping[str, Any] | None, stack_folder: Path) -> Self:
        """Returns the place for a backend, which has a `type` and a `config`. None is Terraform's default."""
        workspace_file = _data_folder(stack_folder) / "environment"
        given = backend["config"] if backend else {}
        settings = {key: given[key] for key in _LOCATION_SETTINGS if given.get(key)}
        is_local = not backend or backend["type"] == "local"
        if is_local:
            settings["path"] = str((stack_folder / settings.get("path", "terraform.tfstate")).resolve())
        workspace = os.environ.get("TF_WORKSPACE") or (
            workspace_file.read_text().strip() if workspace_file.exists() else "default"
        )
        return cls(settings, workspace, is_local)

    @property
    def file(self) -> Path | None:
        """The file that has the state, if it is local and in the default workspace."""
        return Path(self.settings["path"]) if self.is_local and self.workspace == "default" else None

    def digest(self, without: str = "") -> str:
        """Returns a digest of the place. The stacks of an app share it if each gives its own id as `without`."""
        texts = (json.dumps(self.settings, sort_keys=True), self.workspace)
        return digest(*("".join(text.rsplit(without, 1)) if without else text for text in texts))


class Recorded(NamedTuple):
    """An object that kubegrant's constructs have put into the state."""

    address: str
    key: ObjectKey
    api_version: str  # empty for a resource with a schema of its own
    uid: str  # empty for a manifest, of which the provider keeps none
    annotation_keys: Sequence[str]


@dataclass(frozen=True)
class TerraformState:
    """A state file, as far as it is about one provider."""

    document: Mapping[str, Any]
    alias: str | None = None

    @classmethod
    def pull(cls, location: Location, alias: str | None) -> Self:
        """Returns the state of the Terraform that runs this step. Raises KubegrantError if it can't be read."""
        if file := location.file:
            with suppress(ValueError):  # it is being written just now
                document = json.loads(_locked_file(file).strip() or "{}")
                if "encrypted_data" not in document:  # as by OpenTofu
                    return cls(document, alias)
        done = _pulled_without_resources()
        if done is None or done.returncode:
            done = _pulled(Path())
        if done.returncode:
            cause = " ".join(re.sub(r"\x1b\[[\d;]*m|[│╷╵]", "", done.stderr.decode(errors="replace")).split())
            raise KubegrantError(f"can't tell what Terraform would delete, since `state pull` failed: {cause}")
        return cls(json.loads(done.stdout.strip() or "{}"), alias)

    def attribute(self, name: str, attribute: str) -> Any:
        """Returns the `input` or the `triggers_replace` of a `terraform_data`, or None if the state has none."""
        for resource in self._managed:
            if (resource["type"], resource["name"]) == ("terraform_data", name) and resource["instances"]:
                return nested(resource["instances"][0], "attributes", attribute, "value")
        return None

    @cached_property
    def objects(self) -> list[Recorded]:
        """The objects of kubegrant's constructs. A user's own resources are not among them."""
        found = []
        for resource in self._managed:
            if _alias_of(resource) == self.alias:
                instances = (_recorded(resource, instance, self.alias) for instance in resource["instances"])
                found += [recorded for recorded in instances if recorded]
        return found

    @cached_property
    def _managed(self) -> list[Mapping[str, Any]]:
        resources = self.document.get("resources") or ()
        return [resource for resource in resources if resource["mode"] == "managed" and "module" not in resource]


def _pulled_without_resources() -> subprocess.CompletedProcess[bytes] | None:
    """Pulls the state with only the backend's settings, since to load a large stack takes Terraform many seconds.

    This fails if the backend needs more of the stack, such as a file by its relative path. It returns None for a
    backend that might find another state from another folder.
    """
    settings = stack_file.configuration().get("terraform", {})
    if not any(kind in _FULLY_ADDRESSED for kind in settings.get("backend", ())):
        return None
    of_backend = {key: value for key, value in settings.items() if key != "required_providers"}
    with tempfile.TemporaryDirectory(prefix="kubegrant-backend-") as folder:
        Path(folder, "backend.tf.json").write_text(json.dumps({"terraform": of_backend}))
        return _pulled(Path(folder))


def _pulled(folder: Path) -> subprocess.CompletedProcess[bytes]:
    # Arguments that are meant for a plan would make this command fail.
    environment = {name: value for name, value in os.environ.items() if name != "TF_CLI_ARGS"}
    environment["TF_DATA_DIR"] = str(_data_folder(Path.cwd()))
    command = [terraform_process().exe(), "state", "pull"]
    return subprocess.run(command, cwd=folder, capture_output=True, env=environment)


def original_of(remembered: Mapping[str, Any], file: Path) -> Path | None:
    """Returns the local state of which `file` is a copy. One that was moved has none. See `REMEMBERED`."""
    last_file = Path(remembered.get("state_file") or file)
    is_there = last_file.is_file() and last_file.stat().st_size > 0
    return last_file if is_there and not (file.exists() and last_file.samefile(file)) else None


def _data_folder(stack_folder: Path) -> Path:
    return stack_folder / (os.environ.get("TF_DATA_DIR") or ".terraform")


def _alias_of(resource: Mapping[str, Any]) -> str | None:
    """Returns the alias of a resource's provider, which a state writes as `provider["SOURCE"].ALIAS`."""
    return resource.get("provider", "").partition('"]')[2].removeprefix(".") or None


def _recorded(resource: Mapping[str, Any], instance: Mapping[str, Any], alias: str | None) -> Recorded | None:
    attributes, is_manifest = instance["attributes"], resource["type"] == "kubernetes_manifest"
    if is_manifest:  # one that was just imported has no manifest
        manifest = nested(attributes, "manifest", "value") or nested(attributes, "object", "value") or {}
        api_version, metadata = manifest.get("apiVersion") or "", manifest.get("metadata") or {}
        group = api_version.rpartition("/")[0]
        kind = ".".join(part for part in (manifest.get("kind"), group) if part)
    elif resource["type"] in _TYPED_KINDS:
        api_version, metadata, kind = "", attributes["metadata"][0], _TYPED_KINDS[resource["type"]]
    else:
        return None
    key = ObjectKey(kind, metadata.get("namespace") or "", metadata.get("name") or "")
    annotations = metadata.get("annotations") or {}
    is_marked = OWNER in annotations or has_our_label(metadata.get("labels") or {})
    if not (key.name and (is_marked or resource["name"] == address_for(key, alias, as_manifest=is_manifest))):
        return None
    address = f"{resource['type']}.{resource['name']}"
    return Recorded(address, key, api_version, metadata.get("uid") or "", [*annotations])


def _locked_file(path: Path) -> bytes:
    """Returns a local state, which Terraform has locked. On Windows, only a mapping can read such a file."""
    if not (path.exists() and path.stat().st_size):
        return b""
    if os.name != "nt":
        return path.read_bytes()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
        return mapped[:]


def terraform_process() -> "psutil.Process":
    """Returns the Terraform or OpenTofu that runs this step, by itself or through the provider `external`."""
    import psutil  # few steps need it

    for process in psutil.Process().parents():
        if process.name().startswith("terraform-prov") and (parent := process.parent()):
            return parent
        if not re.match("python|kubegrant", process.name().lower()):  # on Windows, launchers stand between
            return process
    raise KubegrantError("this step must be run by Terraform")
