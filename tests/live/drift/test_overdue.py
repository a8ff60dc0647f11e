from dataclasses import replace

import pytest

from kubegrant.live.drift.overdue import OverdueGrants
from tests.support.specs import grant, granting, loaded, objects


def spec_of(layout, *grants):
    return granting(view=[*grants]) | {"bindings": {"layout": layout}}


def overdue(spec, binding):
    found = OverdueGrants([loaded(spec)]).bound_by(binding)
    return {subject.name: str(expiry) for subject, expiry in found.items()}


@pytest.mark.parametrize("layout", ["flat", "packed"])
def test_an_expiry_is_known_from_the_spec_or_from_the_binding(layout, monkeypatch):
    spec = spec_of(layout, grant("a", "shop", expires="2030-01-31"))
    monkeypatch.setenv("KUBEGRANT_NOW", "2030-01-31T23:59:59Z")
    [deployed] = objects(spec, "RoleBinding")
    assert overdue(spec, deployed) == {}

    monkeypatch.setenv("KUBEGRANT_NOW", "2030-02-01T00:00:00Z")
    expected = {"a": "2030-02-01T00:00:00Z"}
    assert overdue(spec_of(layout), deployed) == expected
    assert overdue(spec, replace(deployed, annotations={})) == expected
