"""Other users of the machine can't reach what is in a sandbox."""

import re
import socket
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

from kubegrant.sandbox.argocd import start_argocd
from kubegrant.sandbox.control_plane import start_sandbox
from kubegrant.sandbox.processes import LOOPBACK


def etcd_of(sandbox):
    """Returns the folder in /proc of the sandbox's own etcd."""
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink() == sandbox.folder.resolve() and (process / "comm").read_text() == "etcd\n":
                return process
    raise AssertionError("the sandbox has no etcd")


def rows_for_sockets(process, table, inode_column):
    """Returns the rows of one of the kernel's tables that are about this process's sockets."""
    opened = set()
    for descriptor in (process / "fd").iterdir():
        with suppress(OSError):  # it was closed meanwhile
            opened.add(str(descriptor.readlink()))
    file = process / "net" / table
    rows = [line.split() for line in file.read_text().splitlines()[1:]] if file.exists() else []
    return [row for row in rows if f"socket:[{row[inode_column]}]" in opened]


@pytest.mark.slow
def test_etcd_listens_only_in_a_private_folder_however_long_its_path(tmp_path, monkeypatch):
    deep = tmp_path / ("longer-than-the-path-of-a-socket-may-be" * 4)
    deep.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    with start_sandbox() as sandbox:
        etcd = etcd_of(sandbox)
        assert rows_for_sockets(etcd, "tcp", 9) + rows_for_sockets(etcd, "tcp6", 9) == []
        names = {name for row in rows_for_sockets(etcd, "unix", 6) for name in row[7:]}
        assert len(names) == 2  # for clients and for peers
        assert names == {path.name for path in sandbox.folder.iterdir() if path.is_socket()}
        assert stat.S_IMODE(sandbox.folder.stat().st_mode) == 0o700


def test_the_redis_of_argo_cd_asks_for_a_password(kube_sandbox):
    with start_argocd(kube_sandbox):
        [config] = kube_sandbox.folder.glob("argocd-*/redis.conf")
        port = int(re.search(r"^port (\d+)$", config.read_text(), re.MULTILINE)[1])
        with socket.create_connection((LOOPBACK, port), timeout=10) as redis:
            redis.sendall(b"PING\r\n")
            assert redis.recv(100).startswith(b"-NOAUTH")
        assert not re.search("NOAUTH|WRONGPASS", config.with_name("argocd.log").read_text())
