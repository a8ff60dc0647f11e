import pytest

from kubegrant import load, load_clusters
from kubegrant.expand.operators.published import manifests_among
from kubegrant.kube.markers import TEAM
from kubegrant.kube.objects import IfTaken
from kubegrant.sources.loading import load_for_revoking
from tests.support.files import saved, written
from tests.support.releases import item
from tests.support.specs import clusters_spec, grant, granting, loaded, objects, refusal
from tests.support.teams import company, held, network_policy, quota, team, with_own_file

RBAC = "rbac.authorization.k8s.io/v1"
TENANT = """\
apiVersion: v1
kind: ResourceQuota
metadata: {name: default, namespace: "{team}-dev"}
spec: {hard: {pods: "{values.pods}"}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: "{team}", namespace: tools}
data: {owner: "{values.owner}"}
"""


def manifests_of(spec):
    return {str(found): found for found in manifests_among(spec.blueprint.objects())}


def test_a_templates_file_is_filled_in_for_each_team_and_a_value_stays_text(tmp_path):
    (tmp_path / "platform").mkdir()
    written(tmp_path, TENANT, "platform/tenant.yaml")
    hostile = '1"}}\n---\nkind: Secret\n{team}'
    spec = company(
        team("shop", values={"pods": 5, "owner": hostile}),
        "pay",
        values={"pods": 20, "owner": 20},
        manifests=["tenant.yaml"],
    )
    saved(tmp_path, {"team_templates": spec.pop("team_templates")}, "platform/templates.yaml")
    found = manifests_of(load(saved(tmp_path, spec | {"include": ["platform/templates.yaml"]}, "kubegrant.yaml")))
    assert {name: (each.body, each.labels.get(TEAM)) for name, each in found.items()} == {
        "ResourceQuota shop-dev/default": ({"spec": {"hard": {"pods": "5"}}}, "shop"),
        "ConfigMap tools/shop": ({"data": {"owner": hostile}}, None),
        "ResourceQuota pay-dev/default": ({"spec": {"hard": {"pods": "20"}}}, "pay"),
        "ConfigMap tools/pay": ({"data": {"owner": "20"}}, None),
    }
    place = found["ConfigMap tools/pay"].place
    assert (place.file, place.line, place.team) == (str(tmp_path / "platform/tenant.yaml"), 6, "pay")


def test_adopt_is_not_sent_to_kubernetes():
    [found] = objects({"manifests": [quota("shop", pods=1) | {"adopt": True}]}, "ResourceQuota")
    assert (found.if_taken, found.body) == (IfTaken.ADOPT, {"spec": {"hard": {"pods": 1}}})


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (item(RBAC, "Role", "a", "shop"), "can't hold a Role; declare it under `roles`"),
        (item(RBAC, "RoleBinding", "a", "shop"), "under `rbac_roles`"),
        (item(RBAC, "ClusterRole", "a", None), "under `cluster_roles`"),
        (item("v1", "Secret", "a", "shop", stringData={"key": "hunter2"}), "can't hold a Secret"),
        (item("v1", "ServiceAccount", "a", "shop"), "under `service_accounts`"),
        (item("v1", "Namespace", "a", None), "under `namespaces`"),
        (item("argoproj.io/v1beta1", "ArgoCD", "a", "shop"), "under `argocd`"),
        (item("scheduling.k8s.io/v1", "PriorityClass", "a", "shop"), "is in no namespace"),
        (item("example.com/v1", "Widget", "a", None), "names no namespace"),
        (item("v1", "ResourceQuotas", "a", "shop"), "has no such kind"),
        (item("v1", "List", "a", "shop", items=[item(RBAC, "Role", "a", "shop")]), "has no such kind"),
        (quota("Shop"), "not a valid namespace name"),
        (quota("shop", pods="lots"), "'lots', for 'pods', is not a quantity"),
        (item("v1", "LimitRange", "a", "shop", spec={"limits": [{"max": {"memory": "4GB"}}]}), "is not a quantity"),
        (quota("shop", "../a"), "not a valid name"),
        (quota("shop") | {"rbac_roles": {"view": [grant("dev", "shop")]}}, "is a section of the spec"),
        ({"kind": "ResourceQuota"}, "not a Kubernetes object"),
        (7, "expected an object or a path"),
        ("missing.yaml", "can't read the file"),
    ],
)
def test_what_is_refused(entry, words):
    message = refusal({"manifests": [entry]})
    assert words in message
    assert "hunter2" not in message


def test_an_empty_file_a_repeated_object_and_a_teams_own_file_are_refused(tmp_path):
    assert "holds no object" in refusal({"manifests": [str(written(tmp_path, "# nothing\n", "empty.yaml"))]})
    assert "is also declared at" in refusal(company("shop", "pay", manifests=[quota("tools")]))
    assert "a team's file can't hold 'manifests'" in refusal(with_own_file(tmp_path, {"manifests": [quota("pay-dev")]}))


def test_a_cluster_changes_one_by_its_kind_and_name_or_leaves_it_out():
    common = {"namespaces": [{"name": "shop"}], "manifests": [network_policy("shop"), quota("shop", pods=1, cpu=1)]}
    spec = clusters_spec(
        {"name": "larger", "manifests": [quota("shop", pods=9)]},
        {"name": "open", "without": {"manifests": ["default"]}},
        {"name": "other", "without": {"namespaces": ["shop"]}},
    )
    larger, *others = map(manifests_of, load_clusters(spec | common))
    assert [found.body["spec"] for found in larger.values()] == [{}, {"hard": {"pods": 9, "cpu": 1}}]
    assert others == [{}, {}]


@pytest.mark.parametrize("broken", ["missing.yaml", quota("Shop"), quota("shop", pods="{values.none}"), 7])
@pytest.mark.parametrize("is_in_template", [False, True])
def test_one_that_cannot_be_read_keeps_no_access_from_being_revoked(broken, is_in_template, tmp_path):
    spec = company("shop", manifests=[broken]) if is_in_template else company("shop") | {"manifests": [broken]}
    [readable] = load_for_revoking(saved(tmp_path, spec, "kubegrant.yaml"))
    assert held(readable) == held(loaded(company("shop")))
    [leaver] = objects(granting(edit=[grant("leaver", "shop-dev")]), "RoleBinding")
    assert not any(unread.may_grant(leaver, *leaver.subjects) for unread in readable.unread)


def test_grants_that_slipped_into_one_are_not_revoked(tmp_path):
    grants = granting(edit=[grant("dev", "shop")])
    [readable] = load_for_revoking(saved(tmp_path, {"manifests": [quota("shop") | grants]}, "kubegrant.yaml"))
    [binding] = objects(grants, "RoleBinding")
    assert any(unread.may_grant(binding, *binding.subjects) for unread in readable.unread)
