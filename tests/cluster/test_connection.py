import json

import pytest

from kubegrant.cluster.client import Cluster
from kubegrant.cluster.connection import ClusterError


def kubeconfig(folder, name, port):
    config = {
        "clusters": [{"name": name, "cluster": {"server": f"https://127.0.0.1:{port}"}}],
        "users": [{"name": name, "user": {"token": "s3cret"}}],
        "contexts": [{"name": name, "context": {"cluster": name, "user": name}}],
        "current-context": name,
    }
    (folder / name).write_text(json.dumps(config))
    return str(folder / name)


def test_the_first_files_current_context_wins_as_for_kubectl(tmp_path):
    paths = [kubeconfig(tmp_path, "first", 1), kubeconfig(tmp_path, "second", 2)]
    assert Cluster.connect(paths).server.endswith(":1")
    assert Cluster.connect(paths, "second").server.endswith(":2")


def test_a_missing_context_is_never_the_current_one(tmp_path):
    with pytest.raises(ClusterError, match="has no context 'prod'"):
        Cluster.connect([kubeconfig(tmp_path, "dev", 1)], "prod")


def test_a_broken_kubeconfig_is_not_quoted(tmp_path):
    (tmp_path / "config").write_text("users: [{token: s3cret")
    with pytest.raises(ClusterError, match="can't use the kubeconfig") as caught:
        Cluster.connect([str(tmp_path / "config")])
    assert "s3cret" not in str(caught.value)
