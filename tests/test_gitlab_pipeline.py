"""The scripts of the GitLab pipeline, run in clones of a project that `kubegrant init --ci gitlab` wrote."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from kubegrant.cli.review.markdown import MARKER
from kubegrant.sandbox.processes import LOOPBACK
from tests.support import written
from tests.support.comments import grants
from tests.support.deploys import cloud_commands
from tests.support.git import commit, git
from tests.support.gitlab import BOT, PIPELINE, TOKEN, NotesApi, clone_at, push, run_section
from tests.support.servers import running
from tests.support.specs import grant, granting

WITH_KUBEGRANT = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def origin(cli, tmp_path):
    """The project's repository, on the branch `main`."""
    status, _, said = cli("init", tmp_path / "origin", "--ci", "gitlab", "--project", "acme")
    assert status == 0 and "schedule" in said
    git(tmp_path / "origin", "init", "--initial-branch=main")
    commit(tmp_path / "origin")
    return tmp_path / "origin"


@pytest.fixture
def api():
    with running(NotesApi, notes=[], sha="abc") as server:
        yield server


@pytest.fixture
def variables(api, tmp_path):
    """What GitLab gives the jobs of a merge request's pipeline."""
    return os.environ | {
        "PATH": WITH_KUBEGRANT,
        "NO_PROXY": LOOPBACK,
        "no_proxy": LOOPBACK,
        "CI_API_V4_URL": f"http://{LOOPBACK}:{api.port}/api/v4",
        "CI_REPOSITORY_URL": (tmp_path / "origin").as_uri(),
        "CI_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_PROJECT_ID": "1",
        "CI_MERGE_REQUEST_IID": "5",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "",
        "CI_COMMIT_SHA": "abc",
        "CI_PIPELINE_ID": "90",
        "CI_PIPELINE_URL": "https://gitlab.example.com/acme/access/-/pipelines/90",
    }


@pytest.fixture
def note(variables, tmp_path):
    """A function that runs the job `note`, in a folder that has only the given artifacts."""

    def run(*artifacts, **changes):
        folder = tempfile.mkdtemp(dir=tmp_path)
        for artifact in artifacts:
            shutil.copy(artifact, folder)
        return run_section("note", "script", folder, variables | {"KUBEGRANT_NOTE_TOKEN": TOKEN} | changes)

    return run


@pytest.fixture
def merge_request(origin, api, variables, note):
    """A function that runs a pipeline for a spec on a branch, and returns the review job's status and the one note."""

    def run(spec, meanwhile_on_main=None, **changes):
        base = git(origin, "rev-parse", "main").strip()
        git(origin, "checkout", "-B", "change", "main")
        api.sha = push(origin, spec)
        git(origin, "checkout", "main")
        if meanwhile_on_main:
            push(origin, meanwhile_on_main)
        folder, own = clone_at(origin, api.sha), {"CI_COMMIT_SHA": api.sha, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
        review = run_section("review", "script", folder, variables | own | changes)
        [artifact] = PIPELINE["review"]["artifacts"]["paths"]
        noted = note(*folder.glob(artifact.replace("$CI_PIPELINE_ID", "90")), **own)
        assert noted.returncode == 0, noted.stdout
        [body] = (each["body"] for each in api.notes)
        assert body.startswith(MARKER) and f"For commit {api.sha}" in body
        print(review.stdout)
        return review.returncode, body

    return run


def test_init_writes_this_pipeline_and_none_for_github(origin):
    assert yaml.safe_load((origin / ".gitlab-ci.yml").read_text()) == PIPELINE
    assert not (origin / ".github").exists()


def test_one_note_follows_the_merge_request(origin, merge_request, api):
    push(origin, granting(view=[]))
    status, body = merge_request(granting(view=[grant("/approve", "default")]))
    assert status == 0 and grants(body) == ["group /approve: gains view: default"]
    assert "\n/" not in api.notes[0]["body"]  # GitLab would run such a line as a quick action

    status, body = merge_request(granting(**{"cluster-admin": [{"group_name": "shop", "cluster_wide": True}]}))
    assert status == 1 and "group shop: gains cluster-admin: cluster-wide" in grants(body)

    status, body = merge_request({"rbac_roles": "broken"})
    assert status == 1 and "could not be reviewed" in body and "cluster-admin" not in body


def test_a_failing_check_fails_the_job_and_is_still_reviewed(origin, merge_request):
    push(origin, granting(view=[]))
    check = {"as_group": "shop", "verb": "list", "resource": "pods", "namespace": "default", "expected": "no"}
    spec = granting(view=[grant("shop", "default")]) | {"checks": [check]}
    status, body = merge_request(spec, KUBECONFIG_PLAN=os.devnull, FAIL_ON="critical")
    assert status == 1 and "group shop: gains view: default" in grants(body)


@pytest.mark.parametrize(("project", "sees_main"), [("1", True), ("2", False)], ids=["branch", "fork"])
def test_a_change_is_reviewed_together_with_what_the_target_got_meanwhile(project, sees_main, origin, merge_request):
    def spec(tier, selected):
        namespaces = [{"name": "shop", "labels": {"tier": tier}}, {"name": "web", "labels": {"tier": "web"}}]
        entries = [{"group_name": group, "namespace_selector": {"tier": "web"}} for group in ("all", *selected)]
        return {"namespaces": namespaces} | granting(view=entries)

    push(origin, spec("data", []))
    _, body = merge_request(spec("web", []), spec("data", ["late"]), CI_PROJECT_ID=project)
    assert "group all: gains view: shop" in grants(body)
    assert ("group `late`" in body) == sees_main
    assert "loses" not in body


def test_a_conflict_is_not_taken_for_a_review(origin, merge_request):
    push(origin, granting(view=[grant("one", "default")]))
    status, body = merge_request(granting(view=[grant("two", "default")]), granting(view=[grant("three", "default")]))
    assert status == 1 and "could not be reviewed" in body


def test_the_note_is_found_on_any_page_and_only_among_the_bots_own(api, note, tmp_path):
    authors_and_bodies = [(1, MARKER), (BOT, "Another note"), *[(1, "Fine")] * 200, (BOT, f"{MARKER}\nOld")]
    api.notes += ({"id": n, "author": {"id": who}, "body": body} for n, (who, body) in enumerate(authors_and_bodies))
    review = f'{MARKER}\n$(exit 1) `é` "a" &b=c\\n'
    (tmp_path / "review-90.md").write_text(review, encoding="utf-8")
    assert note(tmp_path / "review-90.md", LC_ALL="C").returncode == 0
    *others, ours = (each["body"] for each in api.notes)
    assert others == [body for _, body in authors_and_bodies[:-1]]
    assert ours.startswith(f"{review}\n\nFor commit abc")


def test_only_the_latest_commits_pipeline_writes_the_note(api, note):
    assert (note(CI_COMMIT_SHA="older").returncode, api.notes) == (0, [])
    assert note(CI_COMMIT_SHA="merged-result", CI_MERGE_REQUEST_SOURCE_BRANCH_SHA="abc").returncode == 0
    assert len(api.notes) == 1


@pytest.mark.parametrize(("token", "cause"), [("", "Set the variable KUBEGRANT_NOTE_TOKEN"), ("hunter2", "401")])
def test_without_a_working_token_the_job_fails(token, cause, note):
    done = note(KUBEGRANT_NOTE_TOKEN=token)
    assert done.returncode == 1 and cause in done.stdout and "hunter2" not in done.stdout


def test_the_job_with_the_token_runs_none_of_the_projects_code(note, tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit(3)")
    assert note(tmp_path / "json.py").returncode == 0
    assert PIPELINE["note"]["variables"]["GIT_STRATEGY"] == "none"
    assert "environment" not in PIPELINE["review"]
    assert [rule["when"] for rule in PIPELINE["note"]["rules"]] == ["always"]


def test_with_credentials_the_plan_is_reviewed(kube_sandbox, origin, merge_request):
    # Only a plan knows that nothing of the base is deployed yet.
    push(origin, granting(view=[grant("shop", "default")]))
    stacks = {"KUBEGRANT_STACKS": "access", "KUBECONFIG": os.devnull}
    status, body = merge_request(
        granting(view=[grant("shop", "default")]), KUBECONFIG_PLAN=kube_sandbox.kubeconfig, **stacks
    )
    assert status == 0 and "group shop: gains view: default" in grants(body)


def test_deploys_take_turns_and_do_their_work_where_cancelling_does_not_reach():
    job = PIPELINE[".cluster"]
    assert (job["interruptible"], job["variables"]["AFTER_SCRIPT_IGNORE_ERRORS"]) == (False, "false")
    assert (job["timeout"], job["variables"]["RUNNER_AFTER_SCRIPT_TIMEOUT"]) == ("1h", "55m")
    assert not [command for command in job["script"] if "kubegrant" in command or "cdktf" in command]
    deploy, revoke, approved = (PIPELINE[name] for name in ("deploy", "revoke", "deploy-approved"))
    assert deploy["resource_group"] == approved["resource_group"] != revoke["resource_group"]
    assert revoke["needs"] == [] and revoke["environment"] != approved["environment"]


@pytest.mark.parametrize(
    ("version", "timeout", "status"),
    [("17.1.0", 3600, 0), ("17.10.1", 7200, 0), ("17.0.2", 3600, 1), ("18.0.0", 600, 1)],
)
def test_a_runner_that_would_hide_or_cut_a_deploy_fails_the_job(version, timeout, status, tmp_path):
    env = os.environ | {"CI_RUNNER_VERSION": version, "CI_JOB_TIMEOUT": timeout}
    assert run_section("deploy", "script", tmp_path, env).returncode == status


def test_a_cluster_that_the_pipeline_lacks_fails_a_job(origin, variables):
    own = variables | {"CI_PROJECT_DIR": origin, "CI_CONFIG_PATH": ".gitlab-ci.yml"}
    assert run_section("clusters", "script", origin, own).returncode == 0
    push(origin, {"clusters": [{"name": name, "context": name} for name in ("default", "prod")]})
    done = run_section("clusters", "script", origin, own)
    assert done.returncode == 1 and "default, prod" in done.stdout


def test_an_old_commit_is_not_deployed_when_the_newest_cant_be_fetched(origin, variables):
    done = run_section("deploy", "after_script", clone_at(origin, "main"), variables | {"CI_DEFAULT_BRANCH": "gone"})
    assert (done.returncode, done.stdout.splitlines()[-1]) == (128, "fatal: couldn't find remote ref refs/heads/gone")


INSTALL, DEPLOY = "sandbox install --deploy-only --link .venv/bin", "deploy --cluster prod --yes"
REVOKE, DRY_RUN = "revoke --cluster prod --yes", "deploy --cluster prod --dry-run"


@pytest.mark.parametrize(
    ("job", "auth", "failing", "calls"),
    [
        ("deploy", "kubeconfig", "nothing", [INSTALL, DEPLOY]),
        ("deploy", "eks", "sandbox", [INSTALL, DEPLOY]),
        ("deploy-approved", "gke", "^deploy", [INSTALL, DEPLOY, REVOKE]),
        ("revoke", "aks", "nothing", [REVOKE, INSTALL, DRY_RUN]),
    ],
)
def test_a_job_logs_in_and_goes_on_whatever_fails(job, auth, failing, calls, cli, variables, tmp_path):
    """With stand-ins for the programs. `make test-gitlab` runs the real ones."""
    origin = tmp_path / "origin"
    cli("init", origin, "--ci=gitlab", "--auth", auth)
    git(origin, "init", "--initial-branch=main")
    first = push(origin, {"clusters": [{"name": "prod", "context": "our production"}]})
    script = f"""#!/bin/sh
        [ "$2" != --list ] || exec {sys.executable} -m kubegrant.cli "$@"
        [ "$KUBECONFIG" = /dev/null ] || kubectl config get-contexts "our production" || exit 1
        echo "$*" | tee -a "{tmp_path}/log" | grep -qv -e "{failing}" || exit 2
    """
    written(tmp_path, script, "kubegrant").chmod(0o755)
    own = {"PATH": f"{tmp_path}{os.pathsep}{WITH_KUBEGRANT}", "CI_DEFAULT_BRANCH": "main", "TMPDIR": tmp_path}
    own |= {"CI_REPOSITORY_URL": origin.as_uri(), "CLUSTER": "prod", "ID_TOKEN": "signed", **cloud_commands(tmp_path)}
    own |= {"APPROVAL": "no" if job == "deploy" else "yes", "KUBECONFIG": os.devnull}
    pipeline = yaml.safe_load((origin / ".gitlab-ci.yml").read_text())
    done = run_section(job, "after_script", clone_at(origin, first), variables | own, pipeline)
    assert ((tmp_path / "log").read_text().splitlines(), done.returncode) == (calls, failing != "nothing"), done.stdout
    assert ("id_tokens" in pipeline[".cluster"]) == (auth != "kubeconfig")


@pytest.mark.parametrize(("job", "approval"), [("deploy", "no"), ("revoke", "yes")])
@pytest.mark.parametrize(("status", "has_drift"), [(0, False), (1, True), (3, False), (4, True)])
def test_drift_fails_a_job_for_which_no_deploy_waits(job, approval, status, has_drift, origin, variables, tmp_path):
    written(tmp_path, f'#!/bin/sh\n[ "$1" != deploy ] || exit {status}\n', "kubegrant").chmod(0o755)
    folder = clone_at(origin, "main")
    own = variables | {"PATH": f"{tmp_path}{os.pathsep}{WITH_KUBEGRANT}", "CLUSTER": "dev", "APPROVAL": approval}
    own |= {"CI_DEFAULT_BRANCH": "main", "CI_PROJECT_DIR": folder, "CI_JOB_ID": 9}
    assert run_section(job, "after_script", folder, own).returncode == 0
    done = run_section("drift", "script", folder, own)
    assert (done.returncode, done.stdout.split()[:1]) == ((1, ["dev"]) if has_drift else (0, []))
    assert [need["job"] for need in PIPELINE["deploy-approved"]["needs"]] == ["deploy"]
