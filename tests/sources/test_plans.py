import pytest

from tests.proof_support import answer, binding, listed, role, rule

GRANT = listed(role("r", rule()), binding("r"))


def plan(actions, before=None, after=None, unknown=None, resource_type="kubernetes_manifest"):
    sides = {side: each and {"manifest": each} for side, each in (("before", before), ("after", after))}
    change = {"actions": actions, **sides, "after_unknown": unknown or {}}
    entry = {"address": f"module.m.{resource_type}.x", "mode": "managed", "type": resource_type, "change": change}
    return {"format_version": "1.2", "resource_changes": [entry]}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (plan(["delete"], binding("r")), "no"),
        (plan(["delete"], role("r", rule())), "no"),
        (plan(["forget"], binding("r")), "yes"),
        (plan(["delete", "create"], binding("r"), binding("r")), "yes"),
        (plan(["delete", "create"], binding("r"), binding("r", "bob")), "no"),
        (plan(["update"], binding("r"), binding("r"), {"manifest": {"subjects": [{"name": True}]}}), "unknown"),
        (plan(["update"], binding("r"), None, {"manifest": True}), "unknown"),
    ],
)
def test_a_plan_changes_what_lies_beneath_it(change, expected):
    assert answer(GRANT, change) == expected


def test_a_state_file_wraps_a_manifest_with_its_type():
    instance = {"attributes": {"manifest": {"value": binding("edit"), "type": ["object", {}]}}}
    resource = {"mode": "managed", "type": "kubernetes_manifest", "name": "x", "instances": [instance]}
    assert answer({"terraform_version": "1.15.5", "resources": [resource]}) == "yes"
