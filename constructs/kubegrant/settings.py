"""What kubegrant takes from the environment."""

import os
from datetime import UTC, datetime
from pathlib import Path

from kubegrant.clock import parse_time
from kubegrant.problems import Place, Problem, SpecError, quoted

# Set by the sandbox. It overrides every backend, so that a trial can't touch the state of a real deployment.
STATE_DIR = "KUBEGRANT_STATE_DIR"


def spec_path(given: str | os.PathLike[str] | None = None) -> Path:
    return Path(given or os.environ.get("KUBEGRANT_CONFIG") or "kubegrant.yaml")


def kubeconfig_paths() -> list[str]:
    given = filter(None, os.environ.get("KUBECONFIG", "").split(os.pathsep))
    # Terraform runs in another folder.
    return [str(Path(path).expanduser().absolute()) for path in given] or ["~/.kube/config"]


def state_dir() -> Path | None:
    return Path(os.environ[STATE_DIR]).absolute() if os.environ.get(STATE_DIR) else None


def now() -> datetime:
    """The time by which grants expire."""
    given = os.environ.get("KUBEGRANT_NOW")
    try:
        return parse_time(given) if given else datetime.now(UTC)
    except (ValueError, OverflowError):
        message = f"{quoted(given)} is not an RFC 3339 time"
        raise SpecError(
            [Problem(Place(path="KUBEGRANT_NOW"), message, "write one like 2030-01-31T17:00:00Z")]
        ) from None
