# Makes each cluster match main: after every merge, and every hour. The hourly runs end expired grants, renew Argo CD
# tokens, and undo edits by hand. In a public repository, GitHub turns them off after 60 days with no activity.
#
# Each cluster needs an environment of its name that only main may use. kubegrant-cluster.yml says what goes in it.
name: Deploy access

on:
  push:
    branches: [main]
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions: {}

env:
  # The clusters that wait for the others and for an approver, separated by spaces. Give the environment of each its
  # required reviewers. Its revocations wait for nobody, so add an environment NAME-revoke, which has none.
  NEEDS_APPROVAL: ""

jobs:
  clusters:
    if: ${{ github.ref == 'refs/heads/main' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      at-once: ${{ steps.list.outputs.at-once }}
      approved: ${{ steps.list.outputs.approved }}
    steps:
      - uses: actions/checkout@v5
        with:
          ref: main
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - name: Install
        run: |
          python -m venv .venv
          .venv/bin/pip install -r requirements.txt
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: List the clusters
        id: list
        run: |
          kubegrant deploy --list > "$RUNNER_TEMP/clusters"
          python - "$RUNNER_TEMP/clusters" >> "$GITHUB_OUTPUT" <<'END'
          import json, os, sys

          clusters = [dict(zip(("name", "context"), line.rstrip("\n").split("\t"))) for line in open(sys.argv[1])]
          waiting = os.environ["NEEDS_APPROVAL"].split()
          print("at-once=" + json.dumps([cluster for cluster in clusters if cluster["name"] not in waiting]))
          print("approved=" + json.dumps([cluster for cluster in clusters if cluster["name"] in waiting]))
          END

  # With always(), cancelling the run does not cut an apply short.
  deploy:
    needs: clusters
    if: ${{ always() && needs.clusters.result == 'success' && needs.clusters.outputs.at-once != '[]' }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.clusters.outputs.at-once) }}
    permissions: {contents: read}
    uses: ./.github/workflows/kubegrant-cluster.yml
    secrets: inherit
    with:
      cluster: ${{ matrix.name }}
      context: ${{ matrix.context }}

  revoke:
    needs: clusters
    if: ${{ always() && needs.clusters.result == 'success' && needs.clusters.outputs.approved != '[]' }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.clusters.outputs.approved) }}
    permissions: {contents: read}
    uses: ./.github/workflows/kubegrant-cluster.yml
    secrets: inherit
    with:
      cluster: ${{ matrix.name }}
      context: ${{ matrix.context }}
      only-revoke: true

  # Nobody is asked unless there is something to deploy.
  deploy-approved:
    needs: [clusters, deploy, revoke]
    if: >-
      ${{ always() && needs.revoke.outputs.is-due == 'true'
      && (needs.deploy.result == 'success' || needs.deploy.result == 'skipped') }}
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.clusters.outputs.approved) }}
    permissions: {contents: read}
    uses: ./.github/workflows/kubegrant-cluster.yml
    secrets: inherit
    with:
      cluster: ${{ matrix.name }}
      context: ${{ matrix.context }}
      revoke-again: true

  # Drift fails a job of its own, so that a hand-made binding in one cluster holds up no other.
  drift:
    needs: [deploy, revoke]
    if: ${{ always() && (needs.deploy.outputs.has-drift == 'true' || needs.revoke.outputs.has-drift == 'true') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions: {}
    steps:
      - name: Report drift
        run: |
          echo "A cluster has drifted, and its job's log says how. Remove that access, adopt it, or list it as unmanaged."
          exit 1

  # No file can protect an environment, so this fails if a setting is missing. It holds up no other job.
  settings:
    needs: clusters
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: read
    steps:
      - name: Check that only main gets the credentials
        env:
          GH_TOKEN: ${{ github.token }}
          AT_ONCE: ${{ needs.clusters.outputs.at-once }}
          APPROVED: ${{ needs.clusters.outputs.approved }}
          IS_SECRET_SHARED: ${{ secrets.KUBECONFIG != '' }}
        run: |
          python3 - <<'END'
          import json, os, subprocess, sys, urllib.parse

          def get(path):
              return json.loads(subprocess.run(["gh", "api", path], stdout=subprocess.PIPE).stdout or "{}")

          env, problems = os.environ, []
          at_once, approved = ([each["name"] for each in json.loads(env[name])] for name in ("AT_ONCE", "APPROVED"))
          if env["IS_SECRET_SHARED"] == "true":
              problems.append("Any branch can read the secret KUBECONFIG. Move it into the environments.")
          for name in sorted({*env["NEEDS_APPROVAL"].split()} - {*approved}):
              problems.append(f"NEEDS_APPROVAL names {name}, but there is no such cluster.")
          for name in (*at_once, *approved, *(f"{name}-revoke" for name in approved)):
              path = f"repos/{env['GITHUB_REPOSITORY']}/environments/{urllib.parse.quote(name, safe='')}"
              found = get(path)
              has_reviewers = any(rule["type"] == "required_reviewers" for rule in found.get("protection_rules", ()))
              # "Protected branches only" is not enough: with no branch protected, it lets in all.
              is_limited = (found.get("deployment_branch_policy") or {}).get("custom_branch_policies")
              allowed = get(f"{path}/deployment-branch-policies").get("branch_policies", ()) if is_limited else ()
              if [(rule.get("type", "branch"), rule["name"]) for rule in allowed] != [("branch", "main")]:
                  problems.append(f"Limit the environment {name} to main, under `Selected branches and tags`.")
              if name in approved and not has_reviewers:
                  problems.append(f"Give the environment {name} its required reviewers.")
              if name not in approved and has_reviewers:
                  problems.append(f"Revocations wait for the reviewers of the environment {name}. See NEEDS_APPROVAL.")
          sys.exit("\n".join(problems) or 0)
          END
