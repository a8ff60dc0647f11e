"""Reads the cdk.tf.json in which a step runs.

What a step is passed ends up in Terraform's state, and a variable holds little. So a step takes the provider's
settings, and whatever is large, from this file.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from kubegrant.base.problems import KubegrantError
from kubegrant.kube.cluster.connection import provider_kubeconfigs
from kubegrant.kube.cluster.provider_block import provider_block
from kubegrant.sources.terraform.machine_file import MachineFile, takes_kubeconfigs_from_file, with_kubeconfigs

_FILE = "cdk.tf.json"


@cache
def configuration() -> Mapping[str, Any]:
    try:
        config: Mapping[str, Any] = json.loads(Path(_FILE).read_bytes())
    except FileNotFoundError:
        remedy = "run Terraform in the stack's own folder, or say `project=False` in the stack's constructs"
        raise KubegrantError(f"kubegrant's steps need the stack's {_FILE}; {remedy}") from None
    return config


def with_found_kubeconfigs(alias: str | None) -> Mapping[str, Any]:
    """Returns the configuration with the kubeconfigs that Terraform finds on this machine for the provider."""
    config, named = configuration(), MachineFile.read(Path()).kubeconfigs
    found = [path for path in named if Path(path).expanduser().is_file()]
    if takes_kubeconfigs_from_file(provider_block(config, alias)) and not (found or provider_kubeconfigs({})):
        missing = f"there is no kubeconfig at {', '.join(named)}" if named else "this stack was synthesized elsewhere"
        raise KubegrantError(f"{missing}; set KUBECONFIG and synthesize here, or set KUBE_CONFIG_PATH")
    found_here: Mapping[str, Any] = with_kubeconfigs(config, found)
    return found_here


def app_folder() -> Path:
    """Returns the folder of the app. On another machine, that is where the framework would have it."""
    recorded = MachineFile.read(Path()).app_folder
    return Path(recorded) if recorded and Path(recorded).is_dir() else Path("../../..")


def addresses() -> set[str]:
    """Returns the address of each resource, and each address from which a resource has moved."""
    by_type = configuration().get("resource", {})
    moved = {block["from"] for block in configuration().get("moved", ())}
    return moved | {f"{resource_type}.{name}" for resource_type, names in by_type.items() for name in names}


def forgotten_addresses() -> set[str]:
    """Returns the addresses that Terraform takes out of its state without destroying anything."""
    blocks = configuration().get("removed", ())
    return {block["from"] for block in blocks if block.get("lifecycle", {}).get("destroy") is False}
