"""`kubegrant revoke`, against a real API server."""

import io
import json
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from kubegrant import SpecError, load
from tests.support import saved, written
from tests.support.cluster import make_namespaces, our_bindings, says
from tests.support.gateway import HTML_NOT_FOUND, PASS, Answer, gateway_to
from tests.support.manifests import binding, group, rule
from tests.support.specs import grant, granting


@pytest.fixture
def revoke(cli, kube_sandbox, tmp_path, request):
    """A function that puts one spec's objects into the cluster, and then runs `revoke` for another spec."""
    project = {"project": f"case-{abs(hash(request.node.name))}"}
    make_namespaces(kube_sandbox, "shop", "cart")

    def run(before, after, *flags):
        if before:
            kube_sandbox.apply(*(item.manifest() for item in load(project | before).blueprint.objects()))
        return cli("revoke", saved(tmp_path, project | after, "kubegrant.yaml"), *flags)

    yield run
    ours = f"--selector=kubegrant/project={project['project']}"
    kube_sandbox.kubectl(
        "delete", "rolebindings,clusterrolebindings,roles,clusterroles,cronjobs", "--all-namespaces", ours
    )


def may(sandbox, expected, who, namespace="shop", verb="list", resource="pods"):
    return says(sandbox, expected, verb, resource, groups=[who], namespace=namespace)


def reader(name, *rules, **keys):
    return {"cluster_roles": [{"name": name, "rules": list(rules), **keys}]}


@pytest.mark.parametrize("layout", ["flat", "packed"])
def test_it_takes_away_what_left_the_spec_and_grants_nothing(layout, revoke, kube_sandbox):
    options = {"bindings": {"layout": layout}}
    before = options | granting(view=[grant("stays", "shop", "cart"), grant("leaves", "shop"), grant("everywhere")])
    after = options | granting(view=[grant("stays", "shop"), grant("joins", "shop")])
    after["checks"] = [
        {"as_group": "leaves", "verb": "list", "resource": "pods", "namespace": "shop", "expected": "yes"}
    ]
    kube_sandbox.apply(binding("view", group("not-ours"), namespace="shop"))

    status, out, _ = revoke(before, after, "--dry-run")
    assert (status, "Group leaves" in out, "Group joins" in out) == (0, True, False)
    assert may(kube_sandbox, True, "leaves")

    status, out, _ = revoke(None, after, "--yes", "--format=json")
    [cluster] = json.loads(out)["clusters"]
    assert (status, cluster["revoked"], len(cluster["revocations"])) == (0, True, 3)
    assert all(may(kube_sandbox, False, *who) for who in (["leaves"], ["everywhere"], ["stays", "cart"], ["joins"]))
    assert all(may(kube_sandbox, True, who) for who in ("stays", "not-ours"))
    assert "There is nothing to revoke" in revoke(None, after, "--yes")[1]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            granting(view=[grant("team", "shop")]),
            granting(view=[grant("team", "shop")]) | {"bindings": {"layout": "packed"}},
        ),
        (granting(view=[grant("team", "shop")]), granting(view=[grant("The Team", "shop", group_id="team")])),
        (granting(view=[grant("team", "shop")]), granting(view=[grant("team")])),
        (granting(view=[grant("team", "shop")]), granting(edit=[grant("team", "shop")])),
        (
            reader("old", rule("list", "pods")) | granting(old=[grant("team", "shop")]),
            reader("new", rule("list", "pods")) | granting(new=[grant("team", "shop")]),
        ),
    ],
    ids=["layout", "display name", "wider scope", "stronger role", "renamed role"],
)
def test_access_that_the_spec_grants_in_another_way_stays(before, after, revoke, kube_sandbox):
    status, out, _ = revoke(before, after, "--yes")
    assert (status, out.startswith("There is nothing to revoke")) == (0, True)
    assert may(kube_sandbox, True, "team")


def test_a_role_keeps_only_the_rules_that_it_had_and_still_has(revoke, kube_sandbox):
    grants = granting(reader=[grant("team", "shop")])
    before = reader("reader", rule("*", "pods secrets"), aggregate_to=["view"]) | grants
    after = reader("reader", rule("list", "pods services")) | grants
    kube_sandbox.apply(binding("view", group("viewers"), namespace="shop"))
    assert revoke(before, after, "--yes")[0] == 0
    assert may(kube_sandbox, True, "team")
    for verb, resource in (("delete", "pods"), ("list", "secrets"), ("list", "services")):
        assert may(kube_sandbox, False, "team", "shop", verb, resource)
    assert may(kube_sandbox, False, "viewers", resource="secrets")


@pytest.mark.parametrize(("typed", "status", "left"), [("yes\n", 0, 0), ("no\n", 1, 1), ("", 1, 1), (None, 2, 1)])
def test_it_asks_first(typed, status, left, revoke, kube_sandbox, monkeypatch):
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: typed is not None
    monkeypatch.setattr(sys, "stdin", keyboard)
    assert revoke(granting(view=[grant("team", "shop")]), granting())[0] == status
    assert len(our_bindings(kube_sandbox)) == left


def test_a_cluster_that_fails_does_not_hold_up_the_others(revoke, kube_sandbox):
    clusters = [{"name": "gone", "context": "gone"}, {"name": "here", "context": "sandbox"}]
    status, _, err = revoke(granting(view=[grant("team", "shop")]), granting() | {"clusters": clusters}, "--yes")
    assert (status, "Revoked in here, but not in gone." in err) == (2, True)
    assert may(kube_sandbox, False, "team")


def test_a_cluster_that_has_nothing_of_the_project_is_no_success(revoke):
    status, _, err = revoke(None, granting(view=[grant("team", "shop")]), "--yes")
    assert (status, "belongs to the project" in err) == (3, True)
    assert revoke(None, granting(), "--yes")[0] == 0


@pytest.mark.parametrize(
    ("mistake", "warning"),
    [
        (granting(edit=[grant("system:authenticated")]), "broad subject"),
        (granting(edit=[grant("system:masters")]), "allowed everything"),
        (granting(edit=[{"subject": "leaver", "cluster_wide": True}]), "no subject is named"),
        (granting(view=[grant("leaves", "shop", break_glass=True)]), "needs a `reason`"),
        (granting(view=[grant("stays", "cart")]) | {"namespaces": [{"name": "cart", "delete": True}]}, "deletion"),
        ({"checks": [{"verb": "get"}], "acceptedFindings": [{}], "crds": [{"file": "gone.yaml"}], "backend": {}}, ""),
    ],
)
def test_no_guard_on_another_entry_stops_it(mistake, warning, revoke, kube_sandbox):
    mistaken = mistake.get("rbac_roles", {})
    after = mistake | {"rbac_roles": mistaken | {"view": [grant("stays", "shop"), *mistaken.get("view", ())]}}
    with pytest.raises(SpecError):
        load({"project": "acme"} | after)
    status, _, err = revoke(granting(view=[grant("stays", "shop"), grant("leaves", "shop")]), after, "--yes")
    assert (status, warning in err) == (0, True)
    assert may(kube_sandbox, False, "leaves")
    assert may(kube_sandbox, True, "stays")


@pytest.mark.parametrize("slip", [{"namespacs": ["shop"]}, {"namespaces": ["shop"], "expires": "4h"}])
def test_a_grant_that_cannot_be_read_stays_with_its_job_and_all_else_goes(slip, revoke, kube_sandbox, in_days):
    before = granting(view=[grant("team", "shop", expires=in_days(2)), grant("leaves", "shop")])
    after = granting(view=[{"group_name": "team"} | slip])
    status, out, err = revoke(before | {"expiry": {"namespace": "default"}}, after, "--yes", "--format=json")
    [cluster] = json.loads(out)["clusters"]
    assert (status, len(cluster["revocations"]), "kubegrant.yaml" in err) == (2, 1, True)
    assert {left["kind"] for left in cluster["left"]} == {"RoleBinding", "ClusterRoleBinding", "ClusterRole"}
    assert may(kube_sandbox, False, "leaves")
    assert may(kube_sandbox, True, "team")


@pytest.mark.parametrize(
    ("role", "subject"), [("veiw", "team"), ("Role/view", "team"), ("view", "taem")], ids=["role", "kind", "subject"]
)
def test_a_misspelt_name_revokes_nothing_that_it_may_stand_for(role, subject, revoke, kube_sandbox):
    subjects = {"subjects": {"team": {"group_name": "team"}}}
    before = granting(view=[grant("team", "shop"), grant("leaves", "shop")])
    after = {"rbac_roles": {role: [{"subject": subject, "namespaces": ["shop"]}]}}
    assert revoke(before, subjects | after, "--yes")[0] == 2
    assert may(kube_sandbox, False, "leaves")
    assert may(kube_sandbox, True, "team")


def test_it_shows_the_specs_warnings_before_it_asks(revoke):
    after = {"namespaces": [{"name": "shop", "existing": True}]} | granting(view=[grant("team", "shpo*")])
    assert "matches no declared namespace" in revoke(granting(view=[grant("team", "shop")]), after, "--dry-run")[2]


def test_a_folder_that_was_renamed_revokes_nothing_of_its_own(revoke, kube_sandbox):
    status, _, err = revoke(granting(view=[grant("team", "shop")]), {"include": ["access/*.yaml"]}, "--yes")
    assert (status, "access/*.yaml" in err) == (2, True)
    assert may(kube_sandbox, True, "team")


def test_a_wildcard_that_moves_leaves_exactly_what_both_rules_allow(revoke, kube_sandbox):
    grants = granting(reader=[grant("team", "shop")])
    before, after = (reader("reader", allowed) | grants for allowed in (rule("get list", "*"), rule("*", "pods")))
    assert revoke(before, after, "--yes")[0] == 0
    assert may(kube_sandbox, False, "team", resource="secrets")
    assert may(kube_sandbox, True, "team")
    assert may(kube_sandbox, False, "team", verb="delete")


@pytest.mark.parametrize("answer", [HTML_NOT_FOUND, Answer(200, b"{}")], ids=["not found", "done"])
def test_it_says_revoked_only_of_what_it_has_seen_gone(answer, revoke, kube_sandbox, monkeypatch):
    with gateway_to(kube_sandbox) as gateway, monkeypatch.context() as patch:
        gateway.decide = lambda method, path: answer if method == "DELETE" and "stubborn" in path else PASS
        patch.setenv("KUBECONFIG", str(gateway.kubeconfig))
        before = granting(view=[grant("stubborn", "shop"), grant("leaves", "shop")])
        status, _, err = revoke(before, granting(), "--yes")
    assert (status, "Revoked" in err, "view-stubborn" in err) == (2, False, True)
    assert may(kube_sandbox, False, "leaves")


@pytest.mark.parametrize("scope", [("shop",), ()], ids=["in a namespace", "cluster-wide"])
def test_an_expiry_job_keeps_its_rights_for_as_long_as_its_binding_stays(scope, revoke, kube_sandbox):
    def until(days):
        end = (datetime.now(UTC) + timedelta(days=days)).date().isoformat()
        expiry = {"enforce": "cluster", "namespace": "default"}
        return granting(view=[grant("team", *scope, expires=end)]) | {"expiry": expiry}

    def jobs():
        listed = kube_sandbox.kubectl("get", "clusterroles,clusterrolebindings", "--output=name")
        return [name for name in listed.split() if "/expire-" in name]

    assert "nothing to revoke" in revoke(until(2), until(9), "--yes")[1]
    assert "nothing to revoke" in revoke(None, granting(view=[grant("team", *scope)]), "--yes")[1]
    assert len(jobs()) == 2
    assert revoke(None, granting(), "--yes")[0] == 0
    assert jobs() == []


def test_the_callers_own_rights_go_last_and_with_a_warning(revoke, kube_sandbox, tmp_path, monkeypatch):
    leavers = [grant(f"leaves-{index}", "shop") for index in range(40)]
    deployer = {"cluster-admin": [{"user": "deployer", "cluster_wide": True}]}
    revoke(granting(**deployer, view=leavers), granting(), "--dry-run")
    assert says(kube_sandbox, True, "delete", "nodes", user="deployer")
    config = json.loads(kube_sandbox.kubectl("config", "view", "--raw", "--minify", "--output=json"))
    config["users"][0]["user"]["as"] = "deployer"
    as_deployer = written(tmp_path, json.dumps(config), "kubeconfig.json")
    with gateway_to(kube_sandbox, as_deployer) as gateway, monkeypatch.context() as patch:
        patch.setenv("KUBECONFIG", str(gateway.kubeconfig))
        gateway.decide = lambda method, path: Answer(500) if method == "DELETE" and "leaves-7-" in path else PASS
        assert (revoke(None, granting(), "--yes")[0], len(our_bindings(kube_sandbox))) == (2, 2)
        gateway.decide = lambda method, path: PASS
        status, _, err = revoke(None, granting(), "--yes")
    assert (status, "your own rights" in err, len(our_bindings(kube_sandbox))) == (0, True, 0)


@pytest.mark.parametrize(("text", "cause"), [("", "is empty"), ("project: [", "kubegrant.yaml:")])
def test_a_spec_that_cannot_be_used_is_an_error_and_nothing_loads_node(text, cause, tmp_path):
    code = "import sys; from kubegrant.cli.main import main; print(main(['revoke', '--yes']), 'jsii' in sys.modules)"
    written(tmp_path, text, "kubegrant.yaml")
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stdout, cause in done.stderr) == ("2 False\n", True)
