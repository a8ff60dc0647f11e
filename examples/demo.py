"""`make demo`: deploys kubegrant.yaml to a sandbox, and asks the real servers what came of it."""

import shlex
import sys
from pathlib import Path

from kubegrant import KubegrantError
from kubegrant.sandbox.argocd import ArgoCdServer, start_argocd
from kubegrant.sandbox.control_plane import Sandbox, start_sandbox
from kubegrant.sandbox.processes import eventually, interruptible, run_in_foreground

ROOT = Path(__file__).parent.parent
SHOP = "6f1c2a9e-0b7d-4c55-9a31-2d8e4f7b1c60"
OPERATOR = "system:serviceaccount:labhub-operator:webservice-controller"
QUESTIONS = (
    ("Shop Developers", {"groups": [SHOP]}, "list", "pods", "team-cart"),
    ("Shop Developers", {"groups": [SHOP]}, "delete", "pods", "team-cart"),
    ("support", {"groups": ["support"]}, "get", "pods/log", "team-cart"),
    ("support", {"groups": ["support"]}, "get", "pods/log", "team-shop"),
    ("team-shop/deployer", {"user": "system:serviceaccount:team-shop:deployer"}, "create", "secrets", "team-cart"),
    ("auditors", {"groups": ["auditors"]}, "get", "secrets", "team-cart"),
)


def heading(text: str) -> None:
    print(f"\n==== {text}\n", flush=True)


def show(sandbox: Sandbox, command: str) -> None:
    print(f"$ {command}", flush=True)
    env = sandbox.environment() | {"KUBEGRANT_CONFIG": "kubegrant.yaml"}
    if status := run_in_foreground(shlex.split(command), env, ROOT):
        raise KubegrantError(f"`{command}` ended with {status}")


def ask_the_api_server(sandbox: Sandbox) -> None:
    for name, who, verb, resource, namespace in QUESTIONS:
        answer = "yes" if sandbox.can(verb, resource, namespace=namespace, **who) else "no"
        print(f"{answer:4} may {name} {verb} {resource} in {namespace}?")


def call_argocd(argocd: ArgoCdServer) -> None:
    token = argocd.token_of("ci-bot")
    eventually(lambda: argocd.status(token) == 200, "Argo CD to accept the token")
    print(f"GET /api/v1/account with ci-bot's token: {argocd.status(token)}")
    print(f"GET /api/v1/account with a made-up one:  {argocd.status('made-up')}")
    for action in ("sync", "delete"):
        answer = "yes" if argocd.can(token, action, "applications", "shop/web") else "no"
        print(f"{answer:4} may ci-bot {action} the application shop/web?")


def main() -> None:
    heading("Starting a Kubernetes control plane and Argo CD on loopback")
    with start_sandbox() as sandbox, start_argocd(sandbox, "openshift-gitops") as argocd:
        heading("Deploying kubegrant.yaml")
        show(sandbox, "cdktf deploy '*' --auto-approve")

        heading("What the API server says")
        ask_the_api_server(sandbox)

        heading("The operator's boundary: from the file alone, then from the API server")
        show(sandbox, f"kubegrant verify --checks examples/permissions.json --as {OPERATOR}")
        show(sandbox, f"kubegrant verify --checks examples/permissions.json --as {OPERATOR} --live")

        heading("What Argo CD says to a deployed token")
        show(sandbox, "kubegrant tokens")
        call_argocd(argocd)

        heading("Reviewing a one-line change")
        show(sandbox, "sh examples/innocent-change/review.sh")
    heading("The sandbox is stopped")


if __name__ == "__main__":
    try:
        with interruptible():
            main()
    except KubegrantError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
