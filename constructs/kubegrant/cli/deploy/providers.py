"""Fills the cache of providers before stacks run side by side.

The framework gives all stacks one cache, which is not safe for several writers. Terraform downloads a provider into it
anew unless the stack's lock file has its checksum, and that fails if another stack is writing or running the provider.
"""

import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kubegrant.base.problems import KubegrantError
from kubegrant.kube.objects import nested
from kubegrant.sources.terraform import terraform_cli
from kubegrant.sources.terraform.cdktf_out import Stack

_LOCK_FILE = ".terraform.lock.hcl"
_CACHE = "TF_PLUGIN_CACHE_DIR"


def cache_variables() -> dict[str, str]:
    """Returns what gives Terraform the cache that it has under the framework."""
    if os.environ.get("CDKTF_DISABLE_PLUGIN_CACHE_ENV") in ("true", "1"):
        return {}
    folder = Path(os.environ.get(_CACHE) or Path.home() / ".terraform.d" / "plugin-cache").absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return {_CACHE: str(folder)}


def fill_cache(stacks: Sequence[Stack]) -> None:
    """Installs each provider once, and leaves every stack a lock file with which it only reads the cache."""
    alike = defaultdict[tuple[str, bytes], list[Path]](list)
    for stack in stacks:
        required = {"required_providers": nested(stack.config, "terraform", "required_providers")}
        lock_file = stack.folder / _LOCK_FILE
        lock = lock_file.read_bytes() if lock_file.exists() else b""
        alike[json.dumps({"terraform": required}), lock].append(lock_file)
    for (configuration, lock), lock_files in alike.items():
        # A stack may have its providers already. If it has not, its own deploy reports the error.
        with suppress(KubegrantError, OSError):
            new_lock = _lock_after_installing(configuration, lock)
            # If it adds nothing, the old file stays, since that may also pin the providers of a stack's modules.
            if {*new_lock.splitlines()} - {*lock.splitlines()}:
                for lock_file in lock_files:
                    lock_file.write_bytes(new_lock)


def _lock_after_installing(configuration: str, lock: bytes) -> bytes:
    """Installs in a folder of its own, so that no cluster's backend and no large stack holds up the others."""
    with tempfile.TemporaryDirectory(prefix="kubegrant-providers-") as name:
        folder = Path(name)
        (folder / "main.tf.json").write_text(configuration, encoding="utf-8")
        (folder / _LOCK_FILE).write_bytes(lock)
        terraform_cli.initialise(folder, cache_variables())
        return (folder / _LOCK_FILE).read_bytes()
