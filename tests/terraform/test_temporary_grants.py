"""Grants that end, on the real control plane: no check blocks their revocation, and an overdue one is named."""

import json

import pytest

from tests.support.cluster import make_namespaces, says
from tests.support.files import saved
from tests.support.specs import grant, granting

END = "2030-01-31T14:00:00Z"


@pytest.mark.parametrize("layout", ["flat", "packed"])
def test_an_emergency_grant_deploys_is_named_when_overdue_and_is_revoked(
    layout, kube_sandbox, kube_deployment, deploy, cli, tmp_path, monkeypatch
):
    make_namespaces(kube_sandbox, layout)
    question = {"verb": "get", "resource": "secrets", "namespace": layout}
    emergency = grant("on-call", layout, break_glass=True, reason="INC-1", expires=END)
    checks = [
        question | {"expected": "never", "except": [{"group": "platform"}]},
        question | {"expected": "yes", "as_group": "on-call"},
    ]
    spec = granting(edit=[grant("platform", layout), emergency]) | {"checks": checks, "bindings": {"layout": layout}}
    monkeypatch.setenv("KUBEGRANT_CONFIG", str(saved(tmp_path, spec, "spec.yaml")))

    def result(*command):
        status, out, _ = cli(*command, "--format=json")
        return status, json.loads(out)

    def live_checks():
        status, report = result("verify", "--live")
        return status, [each["result"] for each in report["checks"]]

    def overdue():
        findings = result("audit", "--live")[1]["findings"]
        return [(each["subject"]["name"], each["severity"]) for each in findings if each["rule"] == "overdue-grant"]

    monkeypatch.setenv("KUBEGRANT_NOW", "2030-01-31T10:00:00Z")
    deploy(spec)
    assert says(kube_sandbox, True, "get", "secrets", groups=["on-call"], namespace=layout)
    assert (live_checks(), overdue(), cli("drift")[0]) == ((0, ["waived", "passed"]), [], 0)

    monkeypatch.setenv("KUBEGRANT_NOW", END)
    assert live_checks() == (1, ["failed", "passed"])
    assert overdue() == [("on-call", "high")]
    drift = result("drift")[1]["drift"]
    [found] = (entry for entry in drift if not entry["name"].startswith("expire-"))  # the rest is its job
    assert (found["expired"], [each["name"] for each in found["subjects"]]) == (END, ["on-call"])
    assert "1 expired" in cli("drift")[1]

    deploy(spec)
    assert says(kube_sandbox, False, "get", "secrets", groups=["on-call"], namespace=layout)
    assert says(kube_sandbox, True, "get", "secrets", groups=["platform"], namespace=layout)
    assert (live_checks(), overdue(), cli("drift")[0]) == ((0, ["passed", "waived"]), [], 0)
    kube_deployment.destroy()
