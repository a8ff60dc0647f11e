"""kubegrant init"""

import json
import os
import re
import secrets
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from kubegrant.base.problems import KubegrantError, quoted
from kubegrant.cli.help import Help
from kubegrant.cli.pipelines import LOGINS, PIPELINES, TEMPLATES, ExistingApp, for_framework, pipelines
from kubegrant.cli.progress import say
from kubegrant.expand.names import slug
from kubegrant.sources.terraform.synth import has_app
from kubegrant.spec.backend import STATE_PREFIX
from kubegrant.spec.schema import json_schema

_GITIGNORE_LINES = (".venv/", "__pycache__/", "cdktf.out/", "*.tfstate", "*.tfstate.*")
_CDKTF_JSON = {"language": "python", "app": "python main.py", "projectId": "kubegrant", "sendCrashReports": "false"}

HELP = Help(
    description="""Writes a new cdktf project: a small spec, the app that deploys it, and CI pipelines that
        review pull requests and deploy merges. It adds to .gitignore, and overwrites nothing.

        In a folder that has a cdktf.json and no kubegrant.yaml, it writes only the pipelines, for that app.""",
    examples={
        "Write a project into the folder access": "kubegrant init access",
        "Choose the project's name": "kubegrant init access --project acme",
        "Write pipelines for GitLab, which log in to EKS": "kubegrant init access --ci gitlab --auth eks",
        "Add pipelines to the app in this folder": "kubegrant init",
        "Use CDK Terrain, the maintained fork of cdktf": "kubegrant init access --framework cdktn",
    },
    exit_codes={
        0: "The project was written.",
        2: "One of its files exists already or can't be written, or the name is not valid.",
    },
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="the folder to write into (default: the current one)",
    )
    parser.add_argument(
        "--project",
        metavar="NAME",
        help="the name that marks its objects and its state (default: the folder's name, with a random ending)",
    )
    parser.add_argument(
        "--ci", choices=PIPELINES, default="github", help="the CI service to write pipelines for (default: github)"
    )
    parser.add_argument(
        "--auth",
        choices=LOGINS,
        default="kubeconfig",
        help="how the pipelines log in: with a stored kubeconfig, or by OIDC to that cloud (default: kubeconfig)",
    )
    parser.add_argument(
        "--framework",
        choices=("cdktf", "cdktn"),
        default="cdktf",
        help="the framework of the app: cdktf, or its fork CDK Terrain. An existing app keeps its own (default: cdktf)",
    )


def run(arguments: Namespace) -> int:
    if has_app(arguments.folder) and not (arguments.folder / "kubegrant.yaml").exists():
        _add_pipelines(ExistingApp(arguments.folder), arguments)
    else:
        _write_project(arguments)
    if arguments.ci == "gitlab":
        say("List your clusters in the pipeline. In GitLab, add the variables and the schedule that it names.")
    else:
        say("In GitHub, give each cluster an environment that only main may use, as kubegrant-cluster.yml says.")
    return 0


def _write_project(arguments: Namespace) -> None:
    folder, framework = arguments.folder, arguments.framework
    project = _new_name(folder) if arguments.project is None else arguments.project
    if not STATE_PREFIX.fullmatch(project):
        remedy = "use at most 24 of a-z, 0-9 and -, start with a letter, and do not end with -"
        raise KubegrantError(f"{quoted(project)} can't be a new project's name; {remedy}")
    texts = _project_files(project, arguments.ci, framework, arguments.auth)
    _write_new_files({folder / name: text for name, text in texts.items()})
    _append(folder / ".gitignore", "\n".join(["", *_GITIGNORE_LINES, ""]))

    if " @ file:" in texts["requirements.txt"]:
        say("requirements.txt names a folder of this machine. Change it to a git URL that your CI can reach.")
    say(f"Edit {folder / 'kubegrant.yaml'}. To try it, run this in the same folder:")
    say("  kubegrant sandbox run -- kubegrant deploy")
    if framework == "cdktn" and not find_spec("cdktn"):
        say("First run `pip install -r requirements.txt` there, since the `cdktn` extra is not installed.")


def _add_pipelines(app: ExistingApp, arguments: Namespace) -> None:
    if arguments.project is not None:
        raise KubegrantError("--project names a new spec, but this folder has an app; give its constructs `project`")
    framework = "cdktn" if app.uses_cdktn() else arguments.framework
    root = Path(os.path.relpath(app.root))
    texts = pipelines(arguments.ci, framework, app, arguments.auth)
    files = {_free_path(root / name): text for name, text in texts.items()}
    _write_new_files(files)

    if arguments.ci == "gitlab" and root / ".gitlab-ci.yml" not in files:
        say(f"GitLab does not read {next(iter(files))}. Move its stages and jobs into your .gitlab-ci.yml.")
    if not app.can_install_tools():
        say(f"Add this to the app's requirements, since the pipelines need it: {_requirement(framework)}")
    say("The deploy job applies any stack of the app without asking, after each merge and on a schedule.")


def _free_path(path: Path) -> Path:
    """Returns the path, or one with `kubegrant` in its name if the repository has a pipeline of its own there."""
    if path.is_file() and not re.search(rb"kubegrant (deploy|review|revoke) ", path.read_bytes()):
        return path.with_name(f"kubegrant-{path.name.lstrip('.')}")
    return path


def _write_new_files(files: Mapping[Path, str]) -> None:
    if taken := [str(path) for path in files if path.exists() or path.is_symlink()]:
        raise KubegrantError(f"nothing was written, since these exist already: {', '.join(taken)}")
    for path, text in files.items():
        _append(path, text)


def _append(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise KubegrantError(f"can't write {error.filename}: {error.strerror}") from None
    print(path)


def _new_name(folder: Path) -> str:
    """Returns a name such as `access-3f9a1c`. Two projects of one name would remove each other's objects."""
    words = slug(folder.resolve().name, 17).lstrip("0123456789-")
    return f"{words or 'access'}-{secrets.token_hex(3)}"


def _project_files(project: str, ci: str, framework: str, auth: str) -> dict[str, str]:
    """Returns the text of each new file, by its path in the project."""
    copied = {"main.py": "main.py.txt", "stacks/__init__.py": "stacks.py.txt", "kubegrant.yaml": "kubegrant.yaml"}
    copied |= {".github/workflows/request.yml": "request.yml"} if ci == "github" else {}
    files = {name: (TEMPLATES / source).read_text(encoding="utf-8") for name, source in copied.items()}
    files = {name: for_framework(text, framework) for name, text in files.items()}
    files |= pipelines(ci, framework, auth=auth)
    return files | {
        "kubegrant.yaml": files["kubegrant.yaml"].replace("PROJECT", json.dumps(project)),
        "cdktf.json": json.dumps(_CDKTF_JSON, indent=2) + "\n",
        "kubegrant.schema.json": json.dumps(json_schema(), indent=2) + "\n",
        "requirements.txt": _requirement(framework) + "\n",
    }


def _requirement(framework: str) -> str:
    """Returns a requirement for this very kubegrant, from the place that it was installed from.

    Given only the name, a package index might serve somebody else's package.
    """
    name = "kubegrant[cdktn,sandbox]" if framework == "cdktn" else "kubegrant[sandbox]"
    installed = distribution("kubegrant")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"{name} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    return f"{name} @ {origin['url']}" if origin else f"{name}=={installed.version}"
