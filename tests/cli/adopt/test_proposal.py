import json
import tempfile
import unicodedata
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kubegrant.base.unknowns import Unknown
from kubegrant.cli.adopt.command import within_namespaces
from kubegrant.cli.adopt.proposal import as_yaml, propose
from kubegrant.kube.objects import access_terms
from kubegrant.sources.detect import from_data, read_source
from kubegrant.sources.policy import policy_of
from tests.support import saved, written
from tests.support.manifests import TO_VIEW, binding, group, manifest, manifest_list, role, rule, service_account, user
from tests.support.specs import loaded, objects, refusal

LATER = Unknown("${var.later}")


def policy(*manifests):
    return policy_of([from_data(manifest_list(*manifests), "data")])


def definition(subject, **scope):
    entry = {"name": "team", "subjects": [subject], "roleBindings": [{"clusterRole": "view", **scope}]}
    return manifest("RBACDefinition", "teams", api_version="rbacmanager.reactiveops.io/v1beta1", rbacBindings=[entry])


@pytest.mark.parametrize(
    "manifests",
    [
        [binding("view", service_account(LATER, "shop"), name="b")],
        [definition(service_account(LATER, "shop"), namespace="shop")],
        [definition(user(LATER), namespace="shop")],
        [definition(user("ann"), namespaceSelector={"matchLabels": {}}), manifest("Namespace", LATER)],
        [
            definition(user("ann"), namespaceSelector={"matchLabels": {"team": "shop"}}),
            manifest("Namespace", "shop", labels={"team": LATER}),
        ],
    ],
)
def test_an_unknown_name_is_never_proposed_as_text(manifests):
    proposal = propose(policy(*manifests))
    assert proposal.sections == {"adopted": []}
    assert proposal.skipped and all("known" in skipped.reason for skipped in proposal.skipped)


def test_one_binding_that_a_spec_may_not_hold_takes_no_other_with_it():
    users = {f"binding-{number:03}": "e\u0301" if number == 70 else "ann" for number in range(120)}  # one is not NFC
    proposal = propose(policy(*(binding("view", user(who), name=name) for name, who in users.items())))
    assert [skipped.what for skipped in proposal.skipped] == ["ClusterRoleBinding binding-070"]
    assert [entry["name"] for entry in proposal.sections["adopted"]] == [
        name for name in users if name != "binding-070"
    ]


def test_a_binding_that_may_be_in_the_chosen_namespace_is_reported():
    whole = policy(manifest("Namespace", "shop"), binding("view", user("ann"), namespace=LATER))
    [skipped] = propose(within_namespaces(whole, ["shop"])).skipped
    assert skipped.reason.endswith("not known: ${var.later}")


MANAGED_BY = "app.kubernetes.io/managed-by"


def test_the_proposed_roles_allow_what_the_existing_ones_do(cli, tmp_path):
    by_hand = {MANAGED_BY: "manual"}
    offered = [
        role("logs", rule("get list", "pods pods/log", names="web"), namespace="shop"),
        role("custom", rule("frobnicate", "widgets", "example.com"), labels=TO_VIEW | by_hand),
        role("metrics", {"nonResourceURLs": ["/metrics"], "verbs": ["get"]}, labels=by_hand),
        role("plugins", rule("get", "pods"), aggregates={"example.com/plugin": "true"}, labels=by_hand),
    ]
    others = [role("empty"), role("charted", rule("get", "pods"), labels={MANAGED_BY: "Helm"}), role("view")]
    dump = saved(tmp_path, manifest_list(*offered, *others, binding("view", user("ann"))))

    status, text, said = cli("import", "--from", dump)
    assert status == 0
    skipped, summary = said.splitlines()
    assert (skipped.startswith("skipped ClusterRole empty:"), skipped.endswith("no rules")) == (True, True)
    assert summary == "5 adopted, 0 converted, 1 skipped, 1 left to Kubernetes"
    existing = {each.key: access_terms(each) for each in read_source(str(dump)).objects}
    proposed = {each.key: access_terms(each) for each in loaded(written(tmp_path, text)).blueprint.objects()}
    assert len(proposed) == 5 and proposed.items() <= existing.items()

    assert "roles:" not in cli("import", "--from", dump, "--no-roles")[1]
    assert "logs" not in cli("import", "--from", dump, "--ignore", "shop/*")[1]


@pytest.mark.parametrize("name", ["view", "system:basic-user"])
def test_a_role_of_kubernetes_cant_be_adopted(name):
    assert "Kubernetes' own" in refusal({"cluster_roles": [{"name": name, "adopt": True, "rules": [rule("get", "x")]}]})


def test_the_spec_is_tidy(cli, tmp_path):
    devs = binding(
        "deployer",
        group("devs"),
        service_account("ci"),
        name="devs",
        namespace="shop",
        role_kind="Role",
        labels={MANAGED_BY: "Terraform"},
    )
    status, text, said = cli(
        "import", "--from", saved(tmp_path, manifest_list(devs, binding("view", user("no"), name="ops")))
    )
    assert (status, said) == (0, "2 adopted, 0 converted, 0 skipped\n")
    assert text.splitlines()[1:] == [
        "adopted:",
        "  - name: ops",
        "    cluster_wide: true",
        "    role: view",
        "    subjects:",
        "      - user: 'no'",
        "  - name: devs",
        "    namespace: shop",
        "    role: Role/deployer",
        "    subjects:",
        "      - group_name: devs",
        "      - service_account: shop/ci",
    ]


@pytest.mark.parametrize(
    ("manifest", "reason"),
    [
        (binding("cluster-admin", group("system:masters"), user("a"), name="cluster-admin"), "belongs to Kubernetes"),
        (binding("view", user("a"), name="system:x"), "belongs to Kubernetes"),
        (binding("view", user("a"), name="kubeadm:x"), "the cluster's installer"),
        (binding("view", user("a"), name="x", namespace="a", labels={MANAGED_BY: "Helm"}), "belongs to Helm"),
        (
            binding("view", user("a"), name="x", namespace="a", annotations={"meta.helm.sh/release-name": "r"}),
            "belongs to Helm",
        ),
        (
            binding("view", user("a"), name="x", namespace="a", annotations={"argocd.argoproj.io/tracking-id": "r"}),
            "to Argo CD",
        ),
        (
            binding("view", user("a"), name="x", namespace="a", ownerReferences=[{"kind": "Tenant", "name": "t"}]),
            "to Tenant t",
        ),
        (binding("view", user("a"), name="x", namespace="a", labels={MANAGED_BY: "kubegrant"}), "belongs to kubegrant"),
        (
            binding("view", user("a"), name="x", namespace="a", labels={"rbac-manager": "reactiveops"}),
            "its RBACDefinition",
        ),
        (
            binding("view", user("a"), name="x", namespace="a", deletionTimestamp="2030-01-01T00:00:00Z"),
            "being deleted",
        ),
        (binding("view", name="x", namespace="a"), "no subject"),
        (binding("view", user("e\u0301"), name="x", namespace="a"), "NFC"),
        (binding("view", user("a"), name="x") | {"kind": "RoleBinding"}, "--default-namespace"),
    ],
)
def test_what_is_skipped_is_listed_with_its_reason(manifest, reason, cli, tmp_path):
    status, text, said = cli("import", "--from", saved(tmp_path, manifest_list(manifest)), "--format=json")
    spec = json.loads(text)
    [skipped] = spec["x-skipped"]
    assert (status, spec["adopted"]) == (0, [])
    assert reason in skipped["reason"]
    assert f"skipped {skipped['object']}: {skipped['reason']}" in said


def test_a_second_import_leaves_out_what_the_spec_has(cli, tmp_path):
    first, second = (binding("view", user("ann"), name=name, namespace="shop") for name in ("first", "second"))
    spec = written(tmp_path, cli("import", "--from", saved(tmp_path, manifest_list(first)))[1])
    _, text, said = cli(
        "import", "--from", saved(tmp_path, manifest_list(first, second)), "--from", spec, "--format=json"
    )
    assert [each["name"] for each in json.loads(text)["adopted"]] == ["second"]
    assert "shop/first: the spec declares it already" in said


def test_one_namespace_at_a_time(cli, tmp_path):
    source = saved(
        tmp_path,
        manifest_list(
            *(binding("view", user("ann"), name="x", namespace=namespace) for namespace in ("shop", "cart", ""))
        ),
    )
    text = cli("import", "--from", source, "-n", "shop", "--format=json")[1]
    assert [each["namespace"] for each in json.loads(text)["adopted"]] == ["shop"]
    assert cli("import", "--from", source, "-n", "shpo")[:2] == (2, "")


def test_it_asks_for_a_source(cli):
    status, _, said = cli("import")
    assert status == 2
    assert "add --live" in said


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).map(
        lambda t: unicodedata.normalize("NFC", t)
    )
)
@example("~")
@example("<<")
@example("a\u202eb\x85")
@example("system:masters")
def test_any_name_comes_back_byte_for_byte(name):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = read_source(
            saved(folder, manifest_list(binding("view", group(name), user(name), name="x", namespace="shop")))
        )
        text = as_yaml(propose(policy_of([source])))
        (folder / "spec.yaml").write_text(text, encoding="utf-8")
        [adopted] = objects(folder / "spec.yaml", "RoleBinding")
    assert [each.name for each in adopted.subjects] == [name, name]
    assert text.replace("\n", "").isprintable()
