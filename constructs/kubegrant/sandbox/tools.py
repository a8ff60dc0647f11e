"""The pinned programs, installed once into a user cache."""

import asyncio
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from kubegrant.base.problems import KubegrantError, quoted
from kubegrant.sandbox.processes import require_linux

PACKAGES = (
    "actionlint=1.7.12",
    "argocd-cli=3.4.3",
    "etcd=3.4.16",
    "kubernetes-client=1.34.3",
    "kubernetes-server=1.34.3",
    "nodejs=22.22.3",  # cdktf-cli ships its terminal binaries for no later Node
    "opentofu=1.11.5",
    "redis-server=8.8.0",
    "terraform=1.15.5",
    "terraform-provider-external=2.4.0",
    "terraform-provider-kubernetes=2.38.0",
)
_FOR_A_DEPLOY = ("nodejs", "terraform", "terraform-provider-external", "terraform-provider-kubernetes")
# The variables that choose another release than the pinned one, with their packages.
_ENGINES = {"KUBEGRANT_TERRAFORM": "terraform", "KUBEGRANT_OPENTOFU": "opentofu"}
# Installed only with the `cdktn` extra, and into a folder of its own.
CDKTN_PROVIDER = "3.1.0"
# In a sandbox, this variable names a folder whose programs replace the pinned ones, even for a launcher.
SANDBOX_BIN = "KUBEGRANT_SANDBOX_BIN"
_NODE_PROJECT = Path(__file__).parent / "node"
_CDKTN_PROJECT = _NODE_PROJECT.with_name("node_cdktn")


@dataclass(frozen=True)
class Tools:
    """The pinned programs, as they are installed under `prefix`."""

    prefix: Path
    preferred: tuple[Path, ...] = field(default=(), kw_only=True)  # folders whose programs replace the pinned ones
    cdktn_prefix: Path | None = field(default=None, kw_only=True)  # has cdktn-cli and provider 3

    @property
    def folders(self) -> tuple[Path, ...]:
        cdktn = [self.cdktn_prefix / "cdktn" / "node_modules" / ".bin"] if self.cdktn_prefix else []
        return *self.preferred, self.prefix / "bin", self.prefix / "cdktf" / "node_modules" / ".bin", *cdktn

    def __getitem__(self, name: str) -> str:
        """Returns the path of a pinned program. One that happens to be on PATH is never used."""
        found = self._find(name)
        if found is None:
            raise KubegrantError(f"{name} is missing from {self.prefix}; delete that folder to have it installed again")
        return found

    def _find(self, name: str) -> str | None:
        return shutil.which(name, path=os.pathsep.join(map(str, self.folders)))

    def environment(self) -> dict[str, str]:
        """Returns the variables that make cdktf, jsii and Terraform use these tools, and download nothing."""
        folders = (*self.folders, Path(sys.executable).parent, os.environ.get("PATH", os.defpath))
        return {
            "PATH": os.pathsep.join(map(str, folders)),
            "JSII_NODE": self["node"],
            "JSII_RUNTIME_PACKAGE_CACHE_ROOT": str(self.prefix / "jsii"),
            "NODE_COMPILE_CACHE": str(self.prefix / "compiled"),  # the framework then starts a sixth sooner
            "JSII_SILENCE_WARNING_DEPRECATED_NODE_VERSION": "1",
            "TF_CLI_CONFIG_FILE": str((self.cdktn_prefix or self.prefix) / "terraformrc"),
            "CDKTF_SKIP_PROVIDER_LOCK": "true",
            "CHECKPOINT_DISABLE": "1",
            "DISABLE_VERSION_CHECK": "true",
        }

    def link_into(self, folder: Path) -> None:
        """Writes a launcher script for each tool into a folder, such as a virtual environment's `bin`.

        A launcher sets the tools' environment variables, except those that the user has set. Some images set
        TF_CLI_CONFIG_FILE to a file that does not exist, which is no reason to give up the providers' mirror.
        """
        defaults = {name: value for name, value in self.environment().items() if name != "PATH"}
        lines = ["#!/bin/sh", f'export PATH={shlex.quote(os.pathsep.join(map(str, self.folders)))}:"$PATH"']
        lines.append(f'[ -z "${SANDBOX_BIN}" ] || export PATH="${SANDBOX_BIN}:$PATH"')
        for name, value in defaults.items():
            test = "-e" if name == "TF_CLI_CONFIG_FILE" else "-n"
            lines.append(f'[ {test} "${name}" ] || export {name}={shlex.quote(value)}')
        folder.mkdir(parents=True, exist_ok=True)
        for tool in filter(self._find, ("cdktf", "cdktn", "kubectl", "node", "terraform", "tofu")):
            draft = folder / f".{tool}.{os.getpid()}"
            in_sandbox = f'[ -n "${SANDBOX_BIN}" ] && [ -x "${SANDBOX_BIN}/{tool}" ] && exec {tool} "$@"'
            draft.write_text("\n".join([*lines, in_sandbox, f'exec {shlex.quote(self[tool])} "$@"\n']))
            draft.chmod(0o755)
            draft.replace(folder / tool)


def cache_folder() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("KUBEGRANT_CACHE") or user_cache / "kubegrant").absolute()


@cache
def pinned_tools(*, deploy_only: bool = False) -> Tools:
    """Returns the pinned tools, after installing them if the cache does not have them yet."""
    needed = (*_FOR_A_DEPLOY, *(["opentofu"] if os.environ.get("TERRAFORM_BINARY_NAME") == "tofu" else []))
    wants_all = not deploy_only or (_tools_with(PACKAGES).prefix / "complete").exists()
    packages = tuple(pin for pin in PACKAGES if wants_all or pin.partition("=")[0] in needed)
    tools = _tools_with(packages)
    _install_once(packages, tools, _mirror_providers, _install_cdktf)
    return _with_chosen_engines(_with_cdktn(tools) if find_spec("cdktn") else tools)


def _tools_with(packages: tuple[str, ...]) -> Tools:
    return Tools(cache_folder() / f"tools-{_digest(packages, _NODE_PROJECT)}")


def _with_chosen_engines(tools: Tools) -> Tools:
    """Returns the tools with the releases of Terraform and OpenTofu that the environment names, if any."""
    chosen = [(package, version) for name, package in _ENGINES.items() if (version := _version_in(name))]
    folders = (extra_tools(package, package, version).prefix / "bin" for package, version in chosen)
    return replace(tools, preferred=tuple(folders))


def _with_cdktn(tools: Tools) -> Tools:
    """Returns the tools with cdktn-cli and provider 3 added. Terraform then finds both providers."""
    packages = (f"terraform-provider-kubernetes={CDKTN_PROVIDER}",)
    added = Tools(cache_folder() / f"cdktn-{_digest((tools.prefix.name, *packages), _CDKTN_PROJECT)}")
    _install_once(
        packages,
        added,
        lambda _: _mirror_providers(added, tools.prefix / "plugins"),
        lambda _: _install_with_npm(tools, _CDKTN_PROJECT, added.prefix / "cdktn"),
    )
    return replace(tools, cdktn_prefix=added.prefix)


def _digest(pins: tuple[str, ...], node_project: Path) -> str:
    return hashlib.sha256(" ".join(pins).encode() + (node_project / "package-lock.json").read_bytes()).hexdigest()[:12]


def kubernetes_servers() -> Tools:
    """Returns the tools that have the API server: the pinned ones, unless KUBEGRANT_KUBERNETES names a version."""
    version = _version_in("KUBEGRANT_KUBERNETES")
    return extra_tools("kubernetes", "kubernetes-server", version) if version else pinned_tools()


def _version_in(variable: str) -> str | None:
    version = os.environ.get(variable)
    if version and not re.fullmatch(r"\d+\.\d+(\.\d+)?", version):
        raise KubegrantError(f"{variable}: {quoted(version)} is not a version; write one like 1.30.3")
    return version


def extra_tools(name: str, package: str, version: str) -> Tools:
    """Returns one more conda-forge package. It has a folder of its own, so only those who need it download it."""
    tools = Tools(cache_folder() / f"{name}-{version}")
    _install_once((f"{package}={version}",), tools)
    return tools


def _install_once(packages: tuple[str, ...], tools: Tools, *further_steps: Callable[[Tools], None]) -> None:
    require_linux()
    import fcntl  # which Windows lacks

    complete = tools.prefix / "complete"
    if not complete.exists():
        tools.prefix.parent.mkdir(parents=True, exist_ok=True)
        with Path(f"{tools.prefix}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                shutil.rmtree(tools.prefix, ignore_errors=True)  # what an interrupted run left
                install_packages(packages, tools.prefix)
                for step in further_steps:
                    step(tools)
                complete.touch()


def install_packages(packages: tuple[str, ...], prefix: Path) -> None:
    """Installs conda-forge packages into a folder, with progress on stderr."""
    try:
        import rattler
    except ImportError:
        raise KubegrantError("the sandbox needs the `sandbox` extra: install kubegrant[sandbox]") from None

    async def install() -> None:
        gateway = rattler.Gateway(cache_dir=cache_folder() / "index")
        records = await rattler.solve(
            ["conda-forge"], packages, gateway=gateway, virtual_packages=rattler.VirtualPackage.detect()
        )
        megabytes = sum(record.size or 0 for record in records) // 1_000_000
        print(f"Downloading {len(records)} packages, {megabytes} MB, into {prefix}", file=sys.stderr)
        await rattler.install(records, prefix, cache_dir=cache_folder() / "packages", show_progress=True)

    print(f"Installing from conda-forge: {', '.join(packages)}", file=sys.stderr)
    try:
        asyncio.run(install())
    except Exception as error:  # rattler's errors share no base class
        raise KubegrantError(f"can't install the pinned tools: {error}") from error


def _mirror_providers(tools: Tools, *other_mirrors: Path) -> None:
    """Configures Terraform and OpenTofu to use the installed providers, and never to download those."""
    mirror = tools.prefix / "plugins"
    [terraform_folder] = mirror.iterdir()
    # OpenTofu looks for the same files under a name of its own, and follows no linked folder.
    tofu_folder = mirror / terraform_folder.name.replace("terraform.io", "opentofu.org")
    shutil.copytree(terraform_folder, tofu_folder, copy_function=os.symlink)
    mirrored = '["hashicorp/kubernetes", "hashicorp/external"]'
    methods = [f'  filesystem_mirror {{\n    path = "{folder}"\n  }}\n' for folder in (mirror, *other_mirrors)]
    methods.append(f"  direct {{\n    exclude = {mirrored}\n  }}\n")
    (tools.prefix / "terraformrc").write_text(f"provider_installation {{\n{''.join(methods)}}}\n")


def _install_cdktf(tools: Tools) -> None:
    _install_with_npm(tools, _NODE_PROJECT, tools.prefix / "cdktf")


def _install_with_npm(tools: Tools, pinned: Path, project: Path) -> None:
    """Installs a framework's command into the folder `project`, which is named after it."""
    print(f"Installing {project.name}-cli with npm", file=sys.stderr)
    shutil.copytree(pinned, project)
    command = [tools["npm"], "ci", "--ignore-scripts", "--no-audit", "--no-fund", f"--cache={cache_folder() / 'npm'}"]
    if subprocess.run(command, cwd=project, env=os.environ | tools.environment(), stdout=sys.stderr).returncode:
        raise KubegrantError(f"npm could not install {project.name}-cli")
