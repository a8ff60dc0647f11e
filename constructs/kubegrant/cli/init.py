"""kubegrant init"""

import json
import sys
from argparse import ArgumentParser, Namespace
from importlib.metadata import distribution
from pathlib import Path

from kubegrant.problems import KubegrantError
from kubegrant.spec.schema import json_schema

_TEMPLATE = Path(__file__).parent / "template"
_IGNORED = (".venv/", "__pycache__/", "cdktf.out/", "*.tfstate", "*.tfstate.*")
_CDKTF = {"language": "python", "app": "python main.py", "projectId": "kubegrant", "sendCrashReports": "false"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="default: this folder")


def run(arguments: Namespace) -> int:
    files = {arguments.folder / name: text for name, text in _project().items()}
    if taken := [str(path) for path in files if path.exists() or path.is_symlink()]:
        raise KubegrantError(f"nothing was written, since these exist already: {', '.join(taken)}")
    ignore = arguments.folder / ".gitignore"
    try:
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            print(path)
        with ignore.open("a", encoding="utf-8") as file:
            file.write("\n".join(["", "# State holds Argo CD tokens.", *_IGNORED, ""]))
    except OSError as error:
        raise KubegrantError(f"can't write {error.filename}: {error.strerror}") from None
    print(ignore)
    print("Edit kubegrant.yaml, and try it there with: kubegrant sandbox run -- cdktf deploy '*'", file=sys.stderr)
    return 0


def _project() -> dict[str, str]:
    copied = {
        "main.py": "main.py.txt",
        "stacks/__init__.py": "stacks.py.txt",
        "kubegrant.yaml": "kubegrant.yaml",
        ".github/workflows/review.yml": "review.yml",
    }
    return {name: (_TEMPLATE / source).read_text(encoding="utf-8") for name, source in copied.items()} | {
        "cdktf.json": json.dumps(_CDKTF, indent=2) + "\n",
        "kubegrant.schema.json": json.dumps(json_schema(), indent=2) + "\n",
        "requirements.txt": _requirement() + "\n",
    }


def _requirement() -> str:
    """This very kubegrant, from where it was installed: by its name alone, an index might serve a stranger's."""
    installed = distribution("kubegrant")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"kubegrant[sandbox] @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"kubegrant[sandbox] @ {origin['url']}" if origin else f"kubegrant[sandbox]=={installed.version}"
