import pytest

from kubegrant.proof import Proof, ProofWarning
from tests.support.reviews import effects, reviewed
from tests.support.specs import grant, granting, loaded, objects, refusal

END = "2030-02-01T14:00:00Z"
JOBS = "kubegrant-expiry"


@pytest.fixture(autouse=True)
def fixed_clock(monkeypatch):
    monkeypatch.setenv("KUBEGRANT_NOW", "2030-01-31T15:00:00Z")


def enforced(*grants, layout="flat", **expiry):
    return granting(edit=[*grants]) | {"bindings": {"layout": layout}, "expiry": {"enforce": "cluster", **expiry}}


def names(spec, kind):
    return [each.name for each in objects(spec, kind)]


def test_nothing_is_added_unless_it_is_asked_for():
    spec = granting(edit=[grant("a", "shop", expires=END)])
    assert [each.kind for each in loaded(spec).blueprint.objects()] == ["RoleBinding"]


@pytest.mark.parametrize(
    ("expires", "schedule"),
    [
        (END, "0 14 1 2 *"),
        ("2030-02-01T14:00:01Z", "1 14 1 2 *"),
        ("2030-02-01T14:00:00.5Z", "1 14 1 2 *"),
        ("2030-02-01T14:00:00+05:30", "30 8 1 2 *"),
        ("2030-02-28", "0 0 1 3 *"),
        ("2030-12-31T23:59:30Z", "0 0 1 1 *"),
    ],
)
def test_the_job_runs_at_the_first_minute_that_is_not_early(expires, schedule):
    [job] = objects(enforced(grant("a", "shop", "cart", expires=expires)), "CronJob")
    assert (job.body["spec"]["schedule"], job.body["spec"]["timeZone"]) == (schedule, "Etc/UTC")


def test_a_grant_that_ends_next_year_gets_its_job_later_and_keeps_its_binding(monkeypatch):
    spec = enforced(grant("a", "shop", expires="2031-02-01"))
    assert names(spec, "CronJob") == []
    assert "the cluster has no job to end it yet" in str(loaded(spec).blueprint.notices[0])
    before = names(spec, "RoleBinding")
    monkeypatch.setenv("KUBEGRANT_NOW", "2030-06-01T00:00:00Z")
    assert (len(names(spec, "CronJob")), names(spec, "RoleBinding")) == (1, before)


@pytest.mark.parametrize("layout", ["flat", "packed", "both"])
def test_an_expiring_grant_has_one_binding_of_its_own_in_every_layout(layout):
    expiring = grant("a", "shop", expires=END)
    [own] = names(enforced(expiring), "RoleBinding")
    bindings = objects(enforced(expiring, grant("b", "shop"), layout=layout), "RoleBinding")
    with_a = [(each.name, len(each.subjects)) for each in bindings if "a" in [s.name for s in each.subjects]]
    assert with_a == [(own, 1)]


def test_permanent_grants_keep_their_bindings():
    grants = grant("a", "shop"), grant("a", "shop", expires=END)
    assert names(enforced(*grants), "RoleBinding") == names(granting(edit=[*grants]), "RoleBinding")
    assert names(enforced(*grants), "CronJob") == []


def test_a_repeated_grant_ends_at_its_latest_expiry():
    [job] = objects(enforced(grant("a", "shop", expires=END), grant("a", "shop", expires="2030-03-01")), "CronJob")
    assert job.body["spec"]["schedule"] == "0 0 2 3 *"


def test_a_long_subject_gives_a_name_that_a_cron_job_may_have():
    [name] = names(enforced(grant("x" * 200, "shop", expires=END)), "CronJob")
    assert len(name) <= 52


def test_the_namespace_is_there_only_for_a_job_and_may_be_declared():
    expiring = grant("a", "shop", expires=END)
    assert names(enforced(expiring), "Namespace") == [JOBS]
    for expires in (None, "2020-01-01", "2040-01-01"):
        assert names(enforced(grant("a", "shop", expires=expires)), "Namespace") == []
    assert names(enforced(expiring, namespace="kube-system"), "Namespace") == []
    existing = {"namespaces": [{"name": "ops", "existing": True}]}
    assert names(enforced(expiring, namespace="ops") | existing, "Namespace") == []
    deleted = {"namespaces": [{"name": JOBS, "delete": True}]}
    assert "marked for deletion" in refusal(enforced(expiring) | deleted)
    assert names(enforced() | deleted, "Namespace") == []


def test_a_grant_may_not_reach_the_job_that_ends_it():
    spec = enforced(grant("a", "o*", expires=END), namespace="ops") | {"namespaces": [{"name": "ops"}]}
    assert "a grant in 'ops' could stop the job that ends it" in refusal(spec)


def test_a_cluster_can_choose_for_itself():
    clusters = [{"name": "a", "context": "a", "expiry": {"enforce": "cluster", "image": "example.com/kubectl:1"}}]
    [job] = objects(granting(edit=[grant("a", "shop", expires=END)]) | {"clusters": clusters}, "CronJob")
    assert "example.com/kubectl:1" in str(job.body)


def test_a_review_shows_an_extension_as_one_although_the_binding_is_new(cli, tmp_path):
    base, head = (enforced(grant("a", "shop", expires=end)) for end in (END, "2030-03-01"))
    assert [each for each in effects(reviewed(cli, tmp_path, base, head)) if each[1] == "a"] == [
        ("extended", "a", "edit", "shop")
    ]


def test_a_break_glass_grant_is_waived_unless_an_ordinary_one_shares_its_binding():
    never = {"checks": [{"verb": "get", "resource": "secrets", "expected": "never"}]}
    emergency = grant("a", "shop", break_glass=True, reason="INC-1", expires=END)
    with pytest.warns(ProofWarning, match="only a break-glass grant allows it"):
        Proof(enforced(emergency) | never).verify()
    with pytest.raises(ValueError, match="Expected never, got yes"):
        Proof(enforced(emergency, grant("a", "shop", expires="2030-02-01T10:00:00Z")) | never).verify()
