import pytest

from kubegrant import KubegrantError, SpecError, load
from kubegrant.proof import Proof, UnknownAnswer, enforce_checks
from tests.proof_support import binding

NO_SECRETS = {"as_group": "dev", "verb": "get", "resource": "secrets", "namespace": "shop", "expected": "no"}


def spec(role):
    return load({"rbac_roles": {role: [{"group_name": "dev", "namespaces": ["shop"]}]}, "checks": [NO_SECRETS]})


def test_checks_that_fail_or_have_no_answer_stop_a_spec():
    enforce_checks(spec("view"))
    with pytest.raises(SpecError, match=r"checks\[0\]: may group dev get secrets in shop\? Expected no, got yes"):
        enforce_checks(spec("edit"))
    with pytest.raises(SpecError, match=r"got unknown.*which no source holds"):
        enforce_checks(spec("somebody-elses-role"))


def test_verify_takes_checks_as_data():
    Proof(spec("view")).verify([NO_SECRETS])
    with pytest.raises(SpecError, match="Expected yes, got no"):
        Proof(spec("view")).verify([NO_SECRETS | {"expected": True}])
    with pytest.raises(KubegrantError, match="there are no checks"):
        Proof(spec("view")).verify([])


def test_an_unknown_cannot_pass_for_a_no():
    with pytest.raises(UnknownAnswer):
        Proof(binding("gone")).can("get", "pods", user="ann")
    with pytest.raises(UnknownAnswer):
        Proof(binding("gone")).who_can("get", "pods")
