"""An expiry job is part of its grant, and no access of its own, for as long as it can do nothing else."""

import json
from itertools import permutations

import pytest

from tests.support import saved
from tests.support.reviews import effects, reviewed
from tests.support.specs import grant, granting, loaded

END = "2030-03-01"
GRANTS = granting(view=[grant("a", "shop", expires=END), grant("b", expires=END)])
NEVER = {
    "checks": [
        {"verb": "*", "resource": resource, "expected": "never", "indirect": indirect}
        for resource in ("rolebindings", "clusterrolebindings")
        for indirect in (False, True)
    ]
}


@pytest.fixture(autouse=True)
def fixed_clock(monkeypatch):
    monkeypatch.setenv("KUBEGRANT_NOW", "2030-01-01T00:00:00Z")


def rendered():
    """Returns the objects of one grant by kind, as manifests."""
    spec = granting(view=[grant("a", "shop", expires=END)])
    return {item.kind: item.manifest() for item in loaded(spec).blueprint.objects()}


def listed(cli, source):
    return [row["subject"]["name"] for row in json.loads(cli("grants", "--from", source, "--format=json")[1])["grants"]]


def test_jobs_fail_no_check_and_have_no_finding_and_no_row(cli, tmp_path):
    path = saved(tmp_path, GRANTS | NEVER)
    assert cli("validate", path)[0] == cli("verify", "--from", path)[0] == 0
    audit = json.loads(cli("audit", "--from", path, "--min-severity=low", "--format=json")[1])
    assert audit["findings"] == []
    assert listed(cli, path) == ["a", "b"]


TAMPERINGS = {
    "verb": lambda job: job["ClusterRole"]["rules"][0]["verbs"].append("patch"),
    "name": lambda job: job["ClusterRole"]["rules"][0]["resourceNames"].append("other"),
    "all names": lambda job: job["ClusterRole"]["rules"][0].pop("resourceNames"),
    "unread target": lambda job: job["ClusterRole"]["rules"][0].update(resourceNames=["deployer"]),
    "rule": lambda job: job["ClusterRole"]["rules"].append({"apiGroups": [""], "resources": ["*"], "verbs": ["get"]}),
    "subject": lambda job: job["ClusterRoleBinding"]["subjects"].append({"kind": "User", "name": "eve"}),
    "permanent target": lambda job: job["RoleBinding"]["metadata"].pop("annotations"),
}


@pytest.mark.parametrize("tampering", [None, *TAMPERINGS])
def test_a_job_that_can_do_more_is_access_like_any_other(tampering, cli, tmp_path):
    job = rendered()
    if tampering:
        TAMPERINGS[tampering](job)
    manifests, checks = tmp_path / "manifests.json", tmp_path / "checks.json"
    manifests.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": [*job.values()]}))
    checks.write_text(json.dumps(NEVER))
    assert cli("verify", "--from", manifests, "--checks", checks)[0] == (1 if tampering else 0)
    assert (job["CronJob"]["metadata"]["name"] in listed(cli, manifests)) is bool(tampering)


@pytest.mark.parametrize(
    ("before", "after"),
    [*permutations([[], [grant("a", "shop")], *([grant("a", "shop", expires=end)] for end in (END, "2030-04-01"))], 2)],
)
def test_a_review_is_the_same_with_jobs_as_without(before, after, cli, tmp_path):
    base, head = granting(view=before), granting(view=after)
    by_deploy = {"expiry": {"enforce": "deploy"}}
    with_jobs, without = (
        reviewed(cli, tmp_path, base, head),
        reviewed(cli, tmp_path, base | by_deploy, head | by_deploy),
    )
    assert (with_jobs["verdict"], effects(with_jobs)) == (without["verdict"], effects(without))
    assert (with_jobs["events"], with_jobs["not_reviewed"]) == (without["events"], [])


def test_a_review_shows_that_the_jobs_go_while_their_grants_stay(cli, tmp_path):
    assert "CronJob kubegrant-expiry/" in json.dumps(
        reviewed(cli, tmp_path, GRANTS, GRANTS | {"expiry": {"enforce": "deploy"}})
    )
