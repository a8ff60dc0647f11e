"""What the steps write: no data is lost or overwritten, and no Secret's data gets near Terraform."""

import base64
import json

import pytest
import yaml

from tests.support.cluster import live, make_namespaces
from tests.support.files import written
from tests.support.manifests import manifest
from tests.support.releases import item
from tests.support.specs import operator_spec

STACKS = ("crds", "operators")
PLACEHOLDER = "change-me-7f3a"


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def release_spec(folder, namespace, *objects, **keys):
    file = written(folder, yaml.safe_dump_all(objects), "release.yaml")
    return {"operators": [{"name": "app", "namespace": namespace, "release": str(file), "wait": False} | keys]}


def workload(kind, image):
    labels = {"app": kind.lower()}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": image}]}}
    return item("apps/v1", kind, "app", None, spec={"selector": {"matchLabels": labels}, "template": template})


def crd(properties, **spec):
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in properties}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    spec |= {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Peer", "plural": "peers"}}
    return item(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        "peers.example.com",
        None,
        spec=spec | {"versions": [version]},
    )


def test_a_release_overwrites_no_secret_and_leaves_its_data(kube_sandbox, project, repository, tmp_path):
    make_namespaces(kube_sandbox, project)
    kube_sandbox.apply(manifest("Secret", "login", project, stringData={"password": "real", "other": "kept"}))
    secrets = [
        item("v1", "Secret", name, None, stringData={"password": PLACEHOLDER, "user": "app"})
        for name in ("login", "new")
    ]
    size = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claim = item("v1", "PersistentVolumeClaim", "data", None, spec=size)
    ours = repository()

    def spec(image, **keys):
        return release_spec(tmp_path, project, *secrets, claim, workload("DaemonSet", image), **keys)

    def data(name):
        found = live(kube_sandbox, "secret", name, project)
        return found and {key: base64.b64decode(value).decode() for key, value in found["data"].items()}

    assert f"Secret {project}/login exists" in ours.refusal(spec("app:1"), ["operators"])
    printed = ours.deploy(spec("app:1", adopt=True), ["operators"])
    assert data("login") == {"password": "real", "other": "kept", "user": "app"}
    assert data("new") == {"password": PLACEHOLDER, "user": "app"}

    kube_sandbox.cluster.patch(f"/api/v1/namespaces/{project}/secrets/new", {"stringData": {"password": "rotated"}})
    printed += ours.deploy(spec("app:2"), ["operators"])
    assert data("new")["password"] == "rotated"
    assert "app:2" in json.dumps(live(kube_sandbox, "daemonset", "app", project)["spec"])
    assert ours.deployment.changes() == {}
    kept = printed + ours.kept_text("operators")
    assert not [text for value in (PLACEHOLDER, "rotated") for text in (value, encoded(value)) if text in kept]

    assert "PersistentVolumeClaim" in ours.deploy({"operators": []}, ["operators"])
    assert "deletionTimestamp" not in live(kube_sandbox, "pvc", "data", project)["metadata"]
    assert (data("new"), live(kube_sandbox, "daemonset", "app", project)) == (None, None)


def test_a_crd_loses_no_field_by_adoption_and_keeps_its_ca(kube_sandbox, project, repository, tmp_path):
    def converted(bundle):
        client = {"service": {"name": "hook", "namespace": project}, "caBundle": bundle}
        return {"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": client}}

    def spec(*properties, **keys):
        published = crd(properties, conversion=converted(encoded("placeholder")))
        return release_spec(tmp_path, project, published, workload("Deployment", "app:1"), **keys)

    real = encoded((kube_sandbox.folder / "cert.pem").read_text())
    kube_sandbox.apply(crd(["size", "colour"], conversion=converted(real)))
    ours = repository()
    assert "adopt: true" in ours.refusal(spec("size"), ["crds"])
    assert ".colour" in ours.refusal(spec("size", adopt=True), ["crds"])
    ours.deploy(spec("size", "colour", adopt=True), ["crds"])
    ours.deploy(spec("size", "colour", "shape"), ["crds"])
    found = live(kube_sandbox, "crd", "peers.example.com")["spec"]
    assert found["conversion"]["webhook"]["clientConfig"]["caBundle"] == real
    assert "shape" in found["versions"][0]["schema"]["openAPIV3Schema"]["properties"]
    assert ours.deployment.changes() == {}


def test_a_guard_rail_that_is_narrowed_by_hand_is_drift_and_is_put_back(
    kube_sandbox, repository, cli, tmp_path, monkeypatch
):
    spec, ours = operator_spec(rollouts={}, wait=False), repository()
    ours.deploy(spec, ("access", "operators"))
    monkeypatch.setenv("KUBEGRANT_CONFIG", str(written(tmp_path, json.dumps(spec), "spec.json")))

    def drifted():
        return [
            found["kind"]
            for found in json.loads(cli("drift", "--format=json")[1])["drift"]
            if "Admission" in found["kind"]
        ]

    assert drifted() == []
    nowhere = {"namespaceSelector": {"matchLabels": {"guarded": "never"}}}
    for kind, change in (("policybinding", {"matchResources": nowhere}), ("policy", {"matchConstraints": nowhere})):
        patch = json.dumps({"spec": change})
        kube_sandbox.kubectl(
            "patch", f"validatingadmission{kind}", "op-cluster-scoped-namespaces", "--type=merge", "-p", patch
        )
    assert drifted() == ["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"]
    assert len(ours.shown("finish", "operators")[0]) == 2
    ours.apply()
    assert drifted() == []
    assert ours.deployment.changes() == {}


@pytest.mark.parametrize("fields", [["size"], []], ids=["with a schema", "with none"])
def test_a_custom_resource_is_not_replaced_for_its_markers(fields, kube_sandbox, project, repository, tmp_path):
    definition, kind = crd(fields), f"Size{len(fields)}"
    definition["metadata"]["name"] = f"{kind.lower()}s.example.com"
    definition["spec"]["names"] = {"kind": kind, "plural": f"{kind.lower()}s"}
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["x-kubernetes-preserve-unknown-fields"] = True
    kube_sandbox.apply(definition)
    spec = release_spec(tmp_path, "default", item("example.com/v1", kind, "mine", "default", size="small"))
    ours = repository()

    ours.deploy(spec, ["instances"])
    metadata = live(kube_sandbox, kind, "mine", "default")["metadata"]
    assert ("kubegrant/owner" in metadata.get("annotations", {})) == bool(fields)
    assert ours.deployment.changes() == {}
    ours.deploy({"operators": []}, ["instances"])
    assert live(kube_sandbox, kind, "mine", "default") is None
