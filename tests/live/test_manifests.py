"""The objects of `manifests` in a cluster: before any access, compared, swept, and kept with their namespaces."""

import json

import pytest

from kubegrant import KubegrantError
from kubegrant.live.manifests import kinds_from, read_manifests, rows_of
from tests.support.cluster import live, make_namespaces, says
from tests.support.files import saved
from tests.support.manifests import role_and_binding, rule
from tests.support.releases import item
from tests.support.specs import loaded
from tests.support.teams import network_policy, quota

CRD = {
    "apiVersion": "apiextensions.k8s.io/v1",
    "kind": "CustomResourceDefinition",
    "metadata": {"name": "budgets.example.com"},
    "spec": {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"kind": "Budget", "plural": "budgets"},
        "versions": [
            {
                "name": "v1",
                "served": True,
                "storage": True,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
            }
        ],
    },
}


def company(project, teams, *manifests, **sections):
    own = "{team}"
    allowed = {"from": [{"podSelector": {}}], "ports": [{"port": 80}]}
    template = {
        "values": {"pods": "10"},
        "namespaces": [{"name": own}],
        "manifests": [
            quota(own, pods="{values.pods}", cpu="1000m", memory=0.5),
            item("v1", "LimitRange", "default", own, spec={"limits": [{"type": "Container", "max": {"cpu": "0.5"}}]}),
            item("networking.k8s.io/v1", "NetworkPolicy", "default", own, spec={"ingress": [allowed]}),
            item("v1", "ConfigMap", "about", own, data={"team": "{team} ${literal}"}),
        ],
        "rbac_roles": {"edit": [{"group_name": "{team}-devs", "namespaces": [own]}]},
    }
    listed = [{"name": name, "template": "product", "values": values} for name, values in teams.items()]
    spec = {"project": project, "team_templates": {"product": template}, "teams": listed, "manifests": [*manifests]}
    return spec | sections


def drift_of(repository, spec):
    with repository._entered():
        _, out, err = repository.cli("drift", saved(repository.deployment.folder, spec), "--format=json")
    assert out, err
    of_manifests = (found for found in json.loads(out)["drift"] if "Role" not in found["kind"])
    return {f"{found['kind']} {found['namespace']}/{found['name']} {found['message']}" for found in of_manifests}


def patch(sandbox, kind, name, namespace, **changes):
    sandbox.kubectl("patch", kind, name, "-n", namespace, "--type=merge", "-p", json.dumps(changes))


def is_settled(repository):
    changes = repository.deployment.plan("access")["resource_changes"]
    return all(change["change"]["actions"] == ["no-op"] for change in changes)


def test_they_are_adopted_restored_and_swept_and_guards_stay_with_a_team(kube_sandbox, repository):
    make_namespaces(kube_sandbox, "tools")
    kube_sandbox.apply(CRD)
    theirs = quota("tools", pods="1", services="1")
    theirs["metadata"]["labels"] = {"cost-centre": "7"}
    kube_sandbox.apply(theirs, item("v1", "ConfigMap", "neighbour", "tools"))
    budget = item("example.com/v1", "Budget", "main", "tools", spec={"euros": 5})
    adopted = quota("tools", pods="2") | {"adopt": True}
    ours, teams = repository(), {"shop": {"pods": "80"}, "pay": {}}

    refusal = ours.refusal(company("acme", teams, quota("tools", pods="2")))
    assert "ResourceQuota tools/default exists, and is not this project's" in refusal
    spec = company("acme", teams, adopted, budget)
    ours.deploy(spec)
    assert live(kube_sandbox, "quota", "default", "shop")["spec"]["hard"] == {
        "pods": "80",
        "cpu": "1",
        "memory": "500m",
    }
    assert live(kube_sandbox, "configmap", "about", "pay")["data"] == {"team": "pay ${literal}"}
    taken = live(kube_sandbox, "quota", "default", "tools")
    assert (taken["spec"]["hard"], taken["metadata"]["labels"]["cost-centre"]) == ({"pods": "2"}, "7")
    assert is_settled(ours)
    assert drift_of(ours, spec) == set()

    patch(kube_sandbox, "netpol", "default", "shop", spec={"podSelector": {"matchLabels": {"no": "pod"}}})
    patch(kube_sandbox, "quota", "default", "shop", spec={"scopes": None, "hard": {"pods": "999"}})
    kube_sandbox.kubectl("delete", "limitrange", "default", "-n", "shop")
    spec = company("acme", {"shop": {"pods": "80"}}, budget)
    assert drift_of(ours, spec) == {
        "NetworkPolicy shop/default differs in spec.podSelector.matchLabels",
        "ResourceQuota shop/default differs in spec.hard.pods",
        "LimitRange shop/default does not exist",
        "ResourceQuota tools/default is no longer declared",
        "ConfigMap pay/about is no longer declared",
    }
    ours.deploy(spec)
    assert drift_of(ours, spec) == set()
    assert says(kube_sandbox, False, "create", "pods", user="ann", groups=["pay-devs"], namespace="pay")
    assert all(live(kube_sandbox, kind, "default", "pay") for kind in ("quota", "limitrange", "netpol"))
    assert live(kube_sandbox, "configmap", "about", "pay") is live(kube_sandbox, "quota", "default", "tools") is None

    # The last object of a kind is dropped as the state is lost, and the namespace that was left is let go.
    (ours.deployment.folder / "access/terraform.tfstate").unlink()
    ours.deploy(company("acme", {"shop": {"pods": "80"}}, namespaces=[{"name": "pay", "existing": True}]))
    assert live(kube_sandbox, "budget", "main", "tools") is None
    assert live(kube_sandbox, "configmap", "neighbour", "tools")
    assert "kubegrant/project" not in live(kube_sandbox, "quota", "default", "pay")["metadata"]["labels"]
    assert is_settled(ours)


def test_a_quota_that_fails_stops_new_access_and_no_revocation(kube_sandbox, repository):
    def spec(teams, *viewers, pull_secrets=(), notes=()):
        grants = {"view": [{"user": name, "namespaces": ["cart"]} for name in viewers]}
        accounts = [{"name": "ci", "namespace": "cart", "image_pull_secrets": [*pull_secrets]}]
        sections = {"rbac_roles": grants, "bindings": {"layout": "packed"}, "service_accounts": accounts}
        return company("stopped", teams, *notes, **sections)

    def pull_secrets():
        return [secret["name"] for secret in live(kube_sandbox, "sa", "ci", "cart")["imagePullSecrets"]]

    ours = repository()
    note = item("v1", "Service", "note", "cart", spec={"ports": [{"port": 80}]})
    ours.deploy(spec({"cart": {}, "mail": {}}, "ann", "bob", pull_secrets=["old", "both"], notes=[note]))
    patch(kube_sandbox, "sa", "ci", "cart", imagePullSecrets=[{"name": name} for name in ("old", "both", "theirs")])
    assert is_settled(ours)
    patch(
        kube_sandbox, "service", "note", "cart", spec={"ports": [{"name": "a", "port": 80}, {"name": "b", "port": 22}]}
    )
    ours.apply()
    assert [port["port"] for port in live(kube_sandbox, "service", "note", "cart")["spec"]["ports"]] == [80]

    with pytest.raises(KubegrantError) as failure:
        ours.deploy(spec({"cart": {}, "maps": {"pods": "-1"}}, "ann"))
    assert "ResourceQuota maps/default must be in place" in " ".join(str(failure.value).replace("│", "").split())
    assert says(kube_sandbox, False, "create", "pods", user="x", groups=["maps-devs"], namespace="maps")
    assert says(kube_sandbox, False, "create", "pods", user="x", groups=["mail-devs"], namespace="mail")
    assert says(kube_sandbox, False, "list", "pods", user="bob", namespace="cart")
    assert says(kube_sandbox, True, "list", "pods", user="ann", namespace="cart")

    ours.deploy(spec({"cart": {}, "maps": {}}, "ann", pull_secrets=["both", "new"]))
    assert says(kube_sandbox, True, "create", "pods", user="x", groups=["maps-devs"], namespace="maps")
    assert pull_secrets() == ["both", "theirs", "new"]
    assert live(kube_sandbox, "service", "note", "cart") is None

    # No CRD serves this kind. That fails the deploy, but only at its end.
    with pytest.raises(KubegrantError, match="Unknown"):
        ours.deploy(spec({"cart": {}, "maps": {}}, "cy", notes=[item("example.org/v1", "Unknown", "one", "cart")]))
    assert says(kube_sandbox, False, "list", "pods", user="ann", namespace="cart")
    assert says(kube_sandbox, True, "list", "pods", user="cy", namespace="cart")
    assert pull_secrets() == ["theirs"]


def test_what_the_deployer_may_not_read_is_neither_gone_nor_an_error(kube_sandbox):
    make_namespaces(kube_sandbox, "narrow")
    left_over = quota("narrow", "old")
    left_over["metadata"]["labels"] = {"kubegrant/project": "acme"}
    kube_sandbox.apply(left_over, *role_and_binding("narrow@", rule("get list", "resourcequotas"), namespace="narrow"))
    assert says(kube_sandbox, True, "list", "resourcequotas", user="narrow@", namespace="narrow")
    deployer = kube_sandbox.cluster.impersonating("narrow@")
    declared = loaded({"manifests": [quota("narrow"), network_policy("narrow")]}).blueprint.access

    found = read_manifests(deployer, declared, {})
    assert [str(key) for key in found.unread] == ["NetworkPolicy narrow/default"]
    # With nothing declared, only what the first reading remembered leads to the namespace.
    later = read_manifests(deployer, [], kinds_from(rows_of(found.kinds)))
    assert ([key.name for key in later.live.objects], later.live.unlisted) == (["old"], {"NetworkPolicy"})
