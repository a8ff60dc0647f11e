"""What many Argo CD users cost: the time of a plan, and what adding one changes."""

import os
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.measure import Result, cost_of, median_of
from kubegrant import load
from kubegrant.sandbox.argocd import start_argocd
from kubegrant.sandbox.control_plane import start_sandbox
from kubegrant.sandbox.deployment import CdktfApp, Deployment

MAX_RATIO = 3
_NEWCOMER = "newcomer"


def run(many: int = 50, runs: int = 5) -> Iterator[Result]:
    names = [f"bot-{number:02}" for number in range(many)]
    with start_sandbox() as sandbox, patch.dict(os.environ, KUBECONFIG=str(sandbox.kubeconfig)):
        with start_argocd(sandbox):
            pass  # it has made its signing key, and would only take CPU from the plans
        deployment = Deployment(sandbox, sandbox.folder / "deployment")
        seconds = []
        for users in (names[:1], names):
            deployment.deploy(_app(users, sandbox.folder))
            seconds.append(_plan_seconds(deployment, runs))
        ratio = seconds[1] / seconds[0]
        yield Result(
            f"Plan {many} deployed Argo CD users, against one",
            f"{ratio:.1f} times ({seconds[1]:.1f} s, {seconds[0]:.1f} s)",
            f"at most {MAX_RATIO} times",
            ratio <= MAX_RATIO,
        )

        deployment.load(_app([*names, _NEWCOMER], sandbox.folder))
        changes = [address for address in deployment.changes() if not address.startswith("terraform_data.project_")]
        others = [address for address in changes if not address.endswith(_NEWCOMER)]
        yield Result(
            f"Add one Argo CD user to {many}",
            f"{len(changes) - len(others)} resources of its own change, and {len(others)} others",
            "only its own",
            bool(changes) and not others,
        )


def _app(names: list[str], folder: Path) -> CdktfApp:
    from stacks import build_app  # starts Node, which needs the pinned tools' environment

    users = [{"name": name, "roles": ["readonly"]} for name in names]
    spec = load({"argocd": [{"name": "argocd", "namespace": "argocd", "local_users": users}]})
    return build_app([spec], str(folder / f"cdktf.out-{len(names)}"))


def _plan_seconds(deployment: Deployment, runs: int) -> float:
    """With -detailed-exitcode, a plan that is not empty fails the benchmark."""
    command = [deployment.sandbox.tools["terraform"], "plan", "-detailed-exitcode"]
    environment, folder = deployment.environment(), deployment.folder / "users"
    return median_of(runs, lambda: cost_of(command, env=environment, cwd=folder)).seconds
