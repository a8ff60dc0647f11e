import pytest

from kubegrant import SpecError
from tests.support import EXAMPLES
from tests.support.stacks import new_stack

pytestmark = pytest.mark.slow

OPERATOR = {"name": "op", "namespace": "ops", "image": "op:1"}


def test_a_construct_prints_its_warnings(tmp_path, capsys):
    from kubegrant import Operator, RoleBindings

    _, stack = new_stack(tmp_path)
    RoleBindings(stack, "team", rbac_roles={}, namespaces=[{"name": "ops"}])
    Operator(stack, "op", **OPERATOR)
    assert capsys.readouterr().err.startswith("warning: mine/op.namespace: the namespace was declared at mine/team")


def test_a_construct_reads_manifests_and_reports_every_problem(tmp_path):
    from kubegrant import Operator

    _, stack = new_stack(tmp_path)
    with pytest.raises(SpecError) as refusal:
        Operator(stack, "bad", **OPERATOR, crds=[tmp_path / "a.yaml"], rules_from=[tmp_path / "b.yaml"], replicas=2)
    places = {problem.place.path for problem in refusal.value.problems}
    assert places == {"mine/bad.crds[0]", "mine/bad.rules_from[0]", "mine/bad.replicas"}

    operator = Operator(stack, "op", **OPERATOR, crds=[EXAMPLES / "crds/webservices.yaml"])
    assert "customresourcedefinition_webservices" in operator.resources[0].friendly_unique_id


def test_two_constructs_may_share_a_namespace_only_if_they_agree(tmp_path):
    from kubegrant import RoleBindings

    _, stack = new_stack(tmp_path)
    RoleBindings(stack, "first", rbac_roles={}, namespaces=[{"name": "shop"}])
    assert RoleBindings(stack, "same", rbac_roles={}, namespaces=[{"name": "shop"}]).resources == ()
    with pytest.raises(SpecError, match="also declared at mine/first"):
        RoleBindings(stack, "other", rbac_roles={}, namespaces=[{"name": "shop", "labels": {"a": "b"}}])
