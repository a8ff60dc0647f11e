import json

import pytest

from kubegrant.live.state import Location


@pytest.fixture
def location(tmp_path, monkeypatch):
    def of(folder, backend, **settings):
        (tmp_path / folder / ".terraform").mkdir(parents=True, exist_ok=True)
        noted = {"backend": {"type": backend, "config": settings}}
        (tmp_path / folder / ".terraform" / "terraform.tfstate").write_text(json.dumps(noted))
        monkeypatch.chdir(tmp_path / folder)
        return Location.current().digest()

    return of


def test_a_remote_state_is_the_same_from_any_checkout_with_any_credentials(location):
    here = location("a", "s3", bucket="states", key="users", access_key="one")
    assert here == location("b", "s3", bucket="states", key="users", access_key="two")
    assert here != location("a", "s3", bucket="states", key="others")


def test_the_digest_is_the_one_that_users_markers_hold(location):
    assert location("a", "s3", bucket="state", key="kubegrant/users.tfstate") == "b6c43120559a"


def test_workspaces_and_local_folders_differ(location, monkeypatch):
    here = location("a", "local", path=None)
    assert here != location("b", "local", path=None)
    monkeypatch.setenv("TF_WORKSPACE", "staging")
    assert here != location("a", "local", path=None)
