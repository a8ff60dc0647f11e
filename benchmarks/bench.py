"""Clusters to measure in, and the two ways to grant access there: hand-written HCL and a kubegrant project."""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Self

from benchmarks.grants import NAMESPACES, rbac_roles
from benchmarks.measure import KUBEGRANT, ROOT, Cost, cost_of
from benchmarks.state_server import StateServer, state_server
from kubegrant.base.settings import STATE_DIR
from kubegrant.kube.names import RBAC_GROUP
from kubegrant.sandbox.control_plane import Sandbox, start_sandbox
from kubegrant.sandbox.processes import eventually

SMALL, LARGE = 1_000, 10_000
DEPLOY, REVOKE = (KUBEGRANT, "deploy", "--yes"), (KUBEGRANT, "revoke", "--yes")
_ADDRESSES = ("address", "lock_address", "unlock_address")  # of the backend `http`
_BINDING = "kubernetes_role_binding_v1"

HAND_WRITTEN = """
terraform {
  backend "http" {}
  required_providers {
    kubernetes = { source = "hashicorp/kubernetes", version = "2.38.0" }
  }
}

provider "kubernetes" {
  config_path    = "~/.kube/config"
  config_context = var.context
}

variable "context" {
  type = string
}

variable "rbac_roles" {
  type = map(list(object({ group_name = string, group_id = string, namespaces = list(string) })))
}

locals {
  grants = flatten([
    for role, groups in var.rbac_roles : [
      for group in groups : [
        for namespace in group.namespaces : { role = role, group = group.group_id, namespace = namespace }
      ]
    ]
  ])
}

resource "kubernetes_role_binding_v1" "grant" {
  for_each = { for grant in local.grants : "${grant.namespace}/${grant.role}/${grant.group}" => grant }
  metadata {
    name      = "${each.value.role}-${each.value.group}"
    namespace = each.value.namespace
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = each.value.role
  }
  subject {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Group"
    name      = each.value.group
  }
}
"""


@dataclass(frozen=True)
class Bench:
    """Clusters by their contexts, a server for state, and a folder. The first cluster's kubeconfig has them all."""

    clusters: dict[str, Sandbox]
    states: StateServer
    folder: Path

    @property
    def sandbox(self) -> Sandbox:
        return next(iter(self.clusters.values()))

    def environment(self) -> dict[str, str]:
        """Returns the sandbox's, but for the variable by which it would keep all state in its own folder."""
        return {name: value for name, value in self.sandbox.environment().items() if name != STATE_DIR} | {"CI": "1"}

    def run(self, folder: Path, *command: str) -> Cost:
        return cost_of(command, env=self.environment(), cwd=folder)

    def wait_for_exactly(self, grants: int) -> None:
        """Returns once each API server allows the last group of that many grants, and refuses the one after it."""
        *_, last, next_one = (group["group_id"] for group in rbac_roles(grants + len(NAMESPACES))["view"])

        def answers(group: str) -> set[bool]:
            places = product(self.clusters.values(), NAMESPACES)
            return {cluster.can("list", "pods", groups=[group], namespace=name) for cluster, name in places}

        eventually(lambda: (answers(last), answers(next_one)) == ({True}, {False}), f"access to end after {last}")


@contextmanager
def new_bench(clusters: int = 1) -> Iterator[Bench]:
    with ExitStack() as running:
        sandboxes = {f"cluster-{number:02}": running.enter_context(start_sandbox()) for number in range(clusters)}
        for sandbox in sandboxes.values():
            sandbox.apply(*({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": n}} for n in NAMESPACES))
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        bench = Bench(sandboxes, running.enter_context(state_server()), folder)
        bench.sandbox.kubeconfig.write_text(json.dumps(_kubeconfig_of(sandboxes)))
        yield bench


def _kubeconfig_of(sandboxes: dict[str, Sandbox]) -> dict[str, Any]:
    own = {name: json.loads(sandbox.kubeconfig.read_text()) for name, sandbox in sandboxes.items()}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [config["clusters"][0] | {"name": name} for name, config in own.items()],
        "users": [config["users"][0] | {"name": name} for name, config in own.items()],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}} for name in own],
        "current-context": next(iter(own)),
    }


class Deployed:
    """Grants in each cluster of a bench. A change returns its cost only once the API servers show its effect."""

    command: Sequence[str]  # that deploys

    def __init__(self, bench: Bench, name: str) -> None:
        self._bench = bench
        self._grants = 0
        self.folder = bench.folder / name

    def deploy(self, grants: int, *command: str) -> Cost:
        """Writes that many grants, and runs the command, or else the usual one."""
        self._write(grants)
        cost = self._bench.run(self.folder, *(command or self.command))
        self._grants = grants
        if grants:
            self._bench.wait_for_exactly(grants)
        if not self._bench.states.has_any:
            raise RuntimeError("the state is not on the server")
        return cost

    def remove_a_group(self, *command: str) -> Cost:
        return self.deploy(self._grants - len(NAMESPACES), *command)

    def change_nothing(self, *command: str) -> Cost:
        return self.deploy(self._grants, *command)

    def _write(self, grants: int) -> None:
        raise NotImplementedError


class HandWritten(Deployed):
    """A folder of HCL for each cluster, which is initialised and grants nothing yet. Four are applied at a time."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench, "hcl")
        each = "xargs -P 4 -I FOLDER terraform -chdir=FOLDER apply -auto-approve"
        self.command = ("sh", "-c", f"ls | {each}")
        for context in bench.clusters:
            (self.folder / context).mkdir(parents=True)
            (self.folder / context / "main.tf").write_text(HAND_WRITTEN)
            backend = (f"-backend-config={key}={bench.states.url}/hcl-{context}" for key in _ADDRESSES)
            bench.run(self.folder / context, "terraform", "init", *backend)

    def _write(self, grants: int) -> None:
        for context in self._bench.clusters:
            values = {"context": context, "rbac_roles": rbac_roles(grants)}
            (self.folder / context / "terraform.tfvars.json").write_text(json.dumps(values))


class BareApp(Deployed):
    """The floor under `cdktf deploy`: a layout's bindings as literal text in one initialised stack, with no step."""

    def __init__(self, bench: Bench, layout: str) -> None:
        super().__init__(bench, "bare")
        self._layout = layout
        self.command = ("cdktf", "deploy", "--auto-approve")
        app = f"{sys.executable} {ROOT / 'benchmarks/bare_app.py'}"
        settings = {"language": "python", "app": app, "projectId": "floor", "sendCrashReports": "false"}
        self.folder.mkdir()
        (self.folder / "cdktf.json").write_text(json.dumps(settings))
        self._write(0)
        bench.run(self.folder, *self.command)

    def remove_a_group_by_target(self) -> Cost:
        """The floor under `kubegrant deploy`: Terraform is told which flat bindings go, so it plans no others."""
        group = rbac_roles(self._grants)["view"][-1]["group_id"]
        targets = " ".join(f"-target={_BINDING}.{namespace}_{group}" for namespace in NAMESPACES)
        return self.remove_a_group("env", f"TF_CLI_ARGS_apply={targets}", *self.command)

    def _write(self, grants: int) -> None:
        groups = [group["group_id"] for group in rbac_roles(grants)["view"]]
        members = {group: [group] for group in groups} if self._layout == "flat" else {"groups": groups}
        bindings = {
            f"{namespace}_{name}": {
                "metadata": {"name": f"view-{name}", "namespace": namespace},
                "role_ref": {"api_group": RBAC_GROUP, "kind": "ClusterRole", "name": "view"},
                "subject": [{"api_group": RBAC_GROUP, "kind": "Group", "name": group} for group in members[name]],
            }
            for namespace, name in product(NAMESPACES, members)
            if groups
        }
        sections = {
            "backend": dict.fromkeys(_ADDRESSES, f"{self._bench.states.url}/bare"),
            "terraform.required_providers.kubernetes": {"source": "hashicorp/kubernetes", "version": "2.38.0"},
            "provider.kubernetes": {"config_path": "~/.kube/config"},
        }
        resources = {f"resource.{_BINDING}": bindings} if bindings else {}
        (self.folder / "stack.json").write_text(json.dumps(sections | resources))


class Project(Deployed):
    """A project from `kubegrant init`, which grants nothing yet. It is deployed by the framework's own command."""

    def __init__(self, bench: Bench, layout: str, framework: str = "cdktf") -> None:
        super().__init__(bench, "project")
        self._layout = layout
        self.command = (framework, "deploy", "*", "--auto-approve")
        cost_of([KUBEGRANT, "init", self.folder, "--framework", framework])

    def initialised(self) -> Self:
        self.deploy(0)
        return self

    def _write(self, grants: int) -> None:
        spec: dict[str, Any] = {
            "project": "bench",
            "backend": {"http": {"address": self._bench.states.url}},
            "bindings": {"layout": self._layout},
            "rbac_roles": rbac_roles(grants),
        }
        if len(self._bench.clusters) > 1:
            spec["clusters"] = [{"name": context, "context": context} for context in self._bench.clusters]
        (self.folder / "kubegrant.yaml").write_text(json.dumps(spec))
