import pytest

from tests.support.specs import loaded, objects, refusal

DECLARED = [
    {"name": "team-a", "labels": {"tier": "web"}},
    {"name": "team-b", "existing": True},
    {"name": "team-c", "delete": True},
]


def spec(grant, role="view", **sections):
    return {"namespaces": DECLARED, "rbac_roles": {role: [grant]}, **sections}


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({"namespaces": ["team-*", "team-a", "other"]}, ["other", "team-a", "team-b"]),
        ({"namespace_selector": {"tier": "web"}}, ["team-a"]),
        ({"namespace_selector": {"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]}}, ["team-b"]),
        ({"namespaces": []}, []),
    ],
)
def test_scopes(scope, expected):
    assert [each.namespace for each in objects(spec({"user": "a", **scope}), "RoleBinding")] == expected


@pytest.mark.parametrize(
    ("role", "grant", "expected"),
    [
        ("view", {"user": "a", "namespace_selector": {}}, "would select everything"),
        ("view", {"user": "a", "namespaces": ["team-c"]}, "marked for deletion"),
        ("view", {"user": "a"}, "has no scope"),
        ("view", {"user": "a", "namespaces": [], "cluster_wide": True}, "each give a scope"),
        ("view", {"cluster_wide": True}, "has no subject"),
        ("view", {"user": "a", "group_name": "b", "cluster_wide": True}, "each give a subject"),
        ("view", {"group_id": "system:masters", "cluster_wide": True, "allow_broad_subject": True}, "system:masters"),
        *(
            ("view", {"group_name": f"system:{group}", "cluster_wide": True}, "allow_broad_subject")
            for group in ("authenticated", "unauthenticated", "serviceaccounts", "serviceaccounts:shop")
        ),
        ("view", {"user": "system:anonymous", "cluster_wide": True}, "allow_broad_subject"),
        ("Role/logs", {"user": "a", "cluster_wide": True}, "can't be granted cluster-wide"),
        ("Role/view", {"user": "a", "namespaces": ["a"]}, "is a ClusterRole"),
        *(
            (role, {"user": "a", "cluster_wide": True}, "no built-in role")
            for role in ("veiw", "View", "edti", "admn", "admins", "cluster_admin", "clusteradmin")
        ),
    ],
)
def test_refusals(role, grant, expected):
    assert expected in refusal(spec(grant, role))


@pytest.mark.parametrize("role", ["viewer", "audit", "system:node", "ClusterRole/admins"])
def test_any_other_cluster_role_is_taken_as_written(role):
    [binding] = objects(spec({"user": "a", "cluster_wide": True}, role), "ClusterRoleBinding")
    assert binding.role.name == role.removeprefix("ClusterRole/")


def test_a_broad_group_can_be_opted_into_and_takes_no_prefix():
    grant = {"group_name": "system:authenticated", "cluster_wide": True, "allow_broad_subject": True}
    [binding] = objects(spec(grant, bindings={"group_prefix": "oidc:"}), "ClusterRoleBinding")
    assert binding.subjects[0].name == "system:authenticated"


def test_a_prefix_can_not_spell_a_refused_group():
    assert "system:masters" in refusal(
        spec({"group_name": "masters", "cluster_wide": True}, bindings={"group_prefix": "system:"})
    )


@pytest.mark.parametrize(
    ("expires", "now", "is_granted", "notice"),
    [
        ("2030-01-31", "2030-01-01T00:00:00Z", True, None),
        ("2030-01-31", "2030-01-31T23:59:59Z", True, "expires soon"),
        ("2030-01-31", "2030-02-01T00:00:00Z", False, "expired"),
        ("2030-01-31T12:00:00+02:00", "2030-01-31T10:00:00Z", False, "expired"),
    ],
)
def test_expiry(expires, now, is_granted, notice, monkeypatch):
    monkeypatch.setenv("KUBEGRANT_NOW", now)
    granted = spec({"user": "a", "namespaces": ["a"], "expires": expires})
    assert bool(objects(granted, "RoleBinding")) is is_granted
    assert [notice in each.message for each in loaded(granted).blueprint.notices] == ([True] if notice else [])


def test_a_bad_clock_is_an_error(monkeypatch):
    monkeypatch.setenv("KUBEGRANT_NOW", "tomorrow")
    assert "KUBEGRANT_NOW" in refusal({"roles": []})


def test_too_many_grants_are_refused():
    namespaces = [{"name": f"n{n}", "existing": True} for n in range(1_000)]
    grants = [{"user": f"u{n}", "namespaces": ["*"]} for n in range(201)]
    assert "over 200,000 grants" in refusal({"namespaces": namespaces, "rbac_roles": {"view": grants}})


@pytest.mark.parametrize("scope", [{"namespaces": ["nope-*"]}, {"namespace_selector": {"tier": "db"}}])
def test_a_scope_that_matches_nothing_is_a_warning(scope):
    [warning] = loaded(spec({"user": "a", **scope})).blueprint.notices
    assert "matches no declared namespace" in warning.message
