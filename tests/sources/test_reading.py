import io

import pytest
import yaml

from kubegrant import SpecError
from kubegrant.proof import Proof
from kubegrant.sources import reading
from kubegrant.sources.large_yaml import read_plain_yaml
from kubegrant.sources.reading import read_source
from kubegrant.spec.yaml_reader import read_yaml
from tests.proof_support import answer, binding, listed, role, rule, saved
from tests.support import EXAMPLES, ROOT, written

GRANT = [role("r", rule()), binding("r")]


@pytest.mark.parametrize(
    "text",
    [
        yaml.safe_dump_all([None, *GRANT, None]),
        yaml.safe_dump(listed(*GRANT)),
        yaml.safe_dump(GRANT),
        "\ufeff" + yaml.safe_dump_all(GRANT).replace("\n", "\r\n"),
        yaml.safe_dump_all(GRANT, default_flow_style=True),
        yaml.safe_dump_all(GRANT, default_flow_style=True, default_style='"').replace('!!null "null"', "null"),
        yaml.safe_dump(GRANT).replace("name: r\n", "name: &n r\n", 1).replace("name: r\n", "name: *n\n"),
    ],
    ids=["documents", "List", "bare list", "Windows", "flow", "like JSON", "alias"],
)
def test_manifests_in_any_form_from_a_file_a_folder_or_stdin(text, tmp_path, monkeypatch):
    (tmp_path / "values.yaml").write_text("replicas: 1")
    (tmp_path / "rbac.yaml").write_bytes(text.encode())
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert [answer(each) for each in (tmp_path / "rbac.yaml", tmp_path, "-")] == ["yes"] * 3


@pytest.mark.parametrize("path", [ROOT / "kubegrant.yaml", *EXAMPLES.glob("crds/*.yaml")], ids=lambda path: path.name)
def test_the_quick_reader_agrees_with_the_strict_one(path):
    assert read_plain_yaml(path.read_text(), "f") == read_yaml(path.read_text(), "f")[0]


def test_objects_keep_their_line_and_owners(tmp_path):
    owned = role("r", ownerReferences=[{"kind": "ArgoCD"}])
    source = read_source(written(tmp_path, "# one\n# two\n" + yaml.safe_dump(owned), "m.yaml"))
    assert source.objects[0].place.line == 3
    assert source.metadata["ClusterRole", "", "r"]["ownerReferences"] == [{"kind": "ArgoCD"}]


def test_a_manifest_without_a_namespace_is_neither_cluster_wide_nor_in_default():
    chart = listed(role("r", rule()) | {"kind": "Role"}, binding("r", role_kind="Role") | {"kind": "RoleBinding"})
    assert (answer(chart), answer(chart, namespace="shop")) == ("no", "unknown")
    assert answer(chart, resource="pods", namespace="shop") == "no"
    assert Proof(chart, default_namespace="shop").can("get", "secrets", user="ann", namespace="shop")


def test_a_role_of_another_api_is_not_rbac():
    assert answer(listed(*GRANT, role("r") | {"apiVersion": "iam.example.com/v1"})) == "yes"


def test_the_data_of_a_secret_is_not_kept(tmp_path):
    metadata = {"name": "s", "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}}
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"p": "hunter2"}}
    source = read_source(saved(tmp_path, secret))
    assert source.objects[0].name == "s"
    assert "hunter2" not in repr(source)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "there is nothing in it"),
        ("Error: chart not found\n---\nhello", "not a Kubernetes object"),
        ("kind: [", "not valid YAML"),
        ("kind: a\nkind: b", "repeated"),
        ("a: " + "[" * 200 + "]" * 200, "nested over"),
        ('{"format_version": "1.2", "errored": true}', "this plan failed"),
        ('{"format_version": "1.2", "resource_changes": [1]}', "not a whole plan"),
        (yaml.safe_dump(role("r", rule(resourceName=["a"]))), "did you mean 'resourceNames'"),
        (yaml.safe_dump(role("r", rule(verbs="get"))), "write a list"),
        (yaml.safe_dump(binding("r", kind="group")), "write Group or User"),
        (yaml.safe_dump(binding("r", role_kind="Role")), "write ClusterRole"),
        (yaml.safe_dump(listed(role("r")) | {"kind": "ClusterRoleList", "metadata": {"continue": "x"}}), "one page"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_input_is_refused(text, message, tmp_path):
    with pytest.raises(SpecError, match=message):
        read_source(written(tmp_path, text, "m.yaml"))


def test_a_file_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    with pytest.raises(SpecError, match="over the limit"):
        read_source(saved(tmp_path, listed(*GRANT)))


def test_a_folder_says_what_it_leaves_out_and_refuses_what_needs_building(tmp_path):
    saved(tmp_path, listed(*GRANT))
    written(tmp_path, "rbac_roles: {}")
    assert [each.place.file for each in read_source(tmp_path).notices] == [str(tmp_path / "kubegrant.yaml")]
    written(tmp_path, "namespace: shop", "kustomization.yaml")
    with pytest.raises(SpecError, match="kustomize build"):
        read_source(tmp_path)
