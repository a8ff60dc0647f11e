# Reviews each merge request, and makes each cluster match the default branch.
#
# It needs GitLab Runner 17.1 or later, state in a remote backend, and these, which a file can't set:
#
# - A pipeline schedule for the default branch, such as `17 * * * *`. WITHOUT ONE, NOTHING RUNS BETWEEN MERGES. The
#   scheduled runs end expired grants, renew Argo CD tokens, and undo edits by hand.
# - A token with the role Reporter and the scope `api` in the masked variable KUBEGRANT_NOTE_TOKEN, scoped to the
#   environment `access-review`. A job's own token can't write notes.
# - For each cluster, these variables. Protect them, and scope them to the environment of the cluster's name.
#   KUBECONFIG, of type File, with the deployer's kubeconfig, and the backend's credentials.

# Every cluster must be listed here. One with `APPROVAL: "yes"` waits for the others, and for somebody to start its job.
# Its revocations wait for nobody. They run in the environment NAME-revoke, which needs the same variables.
.clusters: &clusters
  - {CLUSTER: [default], APPROVAL: "no"}

default:
  image: python:3.12

stages: [review, deploy, approved]

.install: &install |
  python -m venv .venv
  if [ -f requirements.txt ]; then .venv/bin/pip install -r requirements.txt; else .venv/bin/pip install .; fi
  export PATH="$PWD/.venv/bin:$PATH"

# If the variable KUBECONFIG_PLAN, of type File, holds a kubeconfig, this reviews Terraform's plan against the cluster.
# That also needs the backend's credentials, and runs the merge request's code. Otherwise it reviews the spec.
review:
  stage: review
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  timeout: 30m
  variables:
    FAIL_ON: high
    GIT_DEPTH: "0"
  script:
    # Two harmless changes can be dangerous together, so this reviews the result of the merge. A pipeline in a fork
    # can't count on reading the target, and compares with the commit that it branched from.
    - |
      base=$CI_MERGE_REQUEST_DIFF_BASE_SHA
      if [ "$CI_PROJECT_ID" = "$CI_MERGE_REQUEST_PROJECT_ID" ]; then
        git fetch --quiet "$CI_REPOSITORY_URL" "refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME"
        base=$(git rev-parse FETCH_HEAD)
        git -c user.name=kubegrant -c user.email=kubegrant@example.com merge --message Review "$base"
        git submodule update --recursive
      fi
    - *install
    - status=0
    # A failing check makes a plan impossible. The spec is then reviewed instead, so that there is still a review.
    - kubegrant validate || { status=1; KUBECONFIG_PLAN=; }
    - |
      clusters=$(python -c 'import kubegrant; print(*(spec.cluster for spec in kubegrant.load_clusters()))') || status=1
      for cluster in $clusters; do
        kubegrant verify --cluster "$cluster" --allow-empty || status=1
      done
    - |
      command=review
      if [ -n "$KUBECONFIG_PLAN" ]; then
        kubegrant sandbox install --deploy-only --link .venv/bin
        export KUBECONFIG="$KUBECONFIG_PLAN"
        command=plan
      fi
      kubegrant "$command" --base "$base" --format markdown --fail-on "$FAIL_ON" > "review-$CI_PIPELINE_ID.md" || status=1
      cat "review-$CI_PIPELINE_ID.md"
    - exit "$status"
  artifacts:
    when: always
    expire_in: 1 week
    paths: [review-$CI_PIPELINE_ID.md]

# Keeps one note on the merge request up to date. Only this job gets the token, and it runs none of the project's code.
# A pipeline in a fork has no token, so its review is only in the log of the job above.
note:
  stage: review
  needs: [review]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" && $CI_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
      when: always
  interruptible: true
  timeout: 10m
  resource_group: kubegrant-note-$CI_MERGE_REQUEST_IID
  environment:
    name: access-review
    action: prepare
  variables:
    GIT_STRATEGY: none
  script:
    - |
      python -I - <<'END'
      import itertools, json, os, pathlib, sys, urllib.request

      env = os.environ
      marker = "<!-- kubegrant review -->"
      token = env.get("KUBEGRANT_NOTE_TOKEN") or sys.exit("Set the variable KUBEGRANT_NOTE_TOKEN: see .gitlab-ci.yml.")
      merge_request = f"projects/{env['CI_MERGE_REQUEST_PROJECT_ID']}/merge_requests/{env['CI_MERGE_REQUEST_IID']}"

      def call(method, path, **fields):
          data = json.dumps(fields).encode() if fields else None
          headers = {"Content-Type": "application/json"}
          request = urllib.request.Request(f"{env['CI_API_V4_URL']}/{path}", data, headers, method=method)
          request.add_unredirected_header("PRIVATE-TOKEN", token)
          with urllib.request.urlopen(request, timeout=60) as response:
              return json.load(response)

      def notes():
          for page in itertools.count(1):
              if not (found := call("GET", f"{merge_request}/notes?sort=asc&per_page=100&page={page}")):
                  return
              yield from found

      commit = env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or env["CI_COMMIT_SHA"]
      if call("GET", merge_request)["sha"] != commit:
          print("The merge request has a newer commit, so the note is left to that commit's pipeline.")
          sys.exit()

      file = pathlib.Path(f"review-{env['CI_PIPELINE_ID']}.md")
      review = file.read_text(encoding="utf-8", errors="replace").rstrip() if file.exists() else ""
      # With no review, the note must say so. Otherwise the last commit's review would seem to be this one's.
      if not review.startswith(marker):
          review = f"{marker}\n### Access review\n\n**The latest commit could not be reviewed.** The job's log says why."
      body = f"{review}\n\nFor commit {commit}, from [this pipeline]({env['CI_PIPELINE_URL']})."

      me = call("GET", "user")["id"]
      ours = next((note for note in notes() if note["author"]["id"] == me and note["body"].startswith(marker)), None)
      if ours:
          call("PUT", f"{merge_request}/notes/{ours['id']}", body=body)
      else:
          call("POST", f"{merge_request}/notes", body=body)
      END

# A cluster that is not listed would keep all its access, so this fails for one. It holds up no other job.
clusters:
  stage: review
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  interruptible: true
  timeout: 15m
  script:
    - *install
    - |
      declared=$(kubegrant deploy --list)
      python - "$CI_PROJECT_DIR/$CI_CONFIG_PATH" "$declared" <<'END'
      import sys, yaml

      entries = yaml.load(open(sys.argv[1]), yaml.BaseLoader)[".clusters"]
      listed = {name for entry in entries if entry["APPROVAL"] in ("yes", "no") for name in entry["CLUSTER"]}
      declared = {line.split("\t")[0] for line in sys.argv[2].splitlines()}
      sys.exit(0 if listed == declared else f"`.clusters` must list exactly these: {', '.join(sorted(declared))}")
      END

.cluster:
  parallel:
    matrix: *clusters
  interruptible: false
  timeout: 1h
  cache:
    key: kubegrant-tools
    paths: [.cache/kubegrant, .cache/pip]
    when: always
  variables:
    KUBEGRANT_CACHE: $CI_PROJECT_DIR/.cache/kubegrant
    PIP_CACHE_DIR: $CI_PROJECT_DIR/.cache/pip
    AFTER_SCRIPT_IGNORE_ERRORS: "false"
    # If the job has less time left than this, the runner allows five minutes. Raise both limits together.
    RUNNER_AFTER_SCRIPT_TIMEOUT: 55m
    # To keep state in GitLab, with the backend `http`:
    # TF_HTTP_USERNAME: gitlab-ci-token
    # TF_HTTP_PASSWORD: $CI_JOB_TOKEN
  # These fail the job on a runner that would hide a failed deploy or cut one short. The deploy still runs.
  script:
    - |
      if ! printf '17.1\n%s\n' "$CI_RUNNER_VERSION" | sort --version-sort --check=quiet; then
        echo "This job needs GitLab Runner 17.1 or later."
        exit 1
      fi
      if [ "$CI_JOB_TIMEOUT" -lt 3600 ]; then
        echo "This job needs a runner whose maximum job timeout is at least one hour."
        exit 1
      fi
  # The work is here because cancelling a job kills its `script`, and lets its `after_script` finish.
  after_script:
    # Not the commit that started the pipeline, or running an old one again would bring revoked access back.
    - |
      check_out_newest() {
        git fetch --quiet "$CI_REPOSITORY_URL" "refs/heads/$CI_DEFAULT_BRANCH" &&
          git checkout --force --detach FETCH_HEAD &&
          git submodule update --recursive
      }
      check_out_newest
    - *install
    # `revoke` exits with 3 before a cluster's first deploy. `deploy` revokes even if the tools are missing, if a stack
    # fails, or if its time is up.
    - |
      status=0
      deploy() {
        timeout 8m kubegrant sandbox install --deploy-only --link .venv/bin || status=1
        timeout --foreground 35m kubegrant deploy --cluster "$CLUSTER" "$1" || case $? in
          1 | 4) echo "$CLUSTER" > "$CI_PROJECT_DIR/drift-$CI_PIPELINE_ID-$CI_JOB_ID" ;;
          3) ;; # a dry run has found something to approve
          *) status=1 ;;
        esac
      }
      [ "$ONLY_REVOKE" = true ] || deploy --yes
      # A newer commit's revocation does not wait for an approved deploy, which may have undone it.
      if [ "$APPROVAL" != no ]; then
        check_out_newest || status=1
        kubegrant revoke --cluster "$CLUSTER" --yes || test $? = 3 || status=1
      fi
      [ "$ONLY_REVOKE" != true ] || deploy --dry-run
      exit "$status"
  artifacts:
    when: always
    expire_in: 1 day
    paths: [drift-$CI_PIPELINE_ID-$CI_JOB_ID]

# One job at a time for each cluster. Their order does not matter: each deploys the newest commit.
deploy:
  extends: .cluster
  stage: deploy
  needs: []
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $APPROVAL == "no"
  resource_group: kubegrant-deploy-$CLUSTER
  environment: $CLUSTER

revoke:
  extends: .cluster
  stage: deploy
  needs: []
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $APPROVAL != "no"
  resource_group: kubegrant-revoke-$CLUSTER
  environment: $CLUSTER-revoke
  variables:
    ONLY_REVOKE: "true"

# Drift fails a job of its own, so that a hand-made binding in one cluster holds up no other.
drift:
  stage: deploy
  needs:
    - {job: deploy, optional: true}
    - {job: revoke, optional: true}
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  timeout: 5m
  variables:
    GIT_STRATEGY: none
  script:
    - |
      if cat drift-"$CI_PIPELINE_ID"-* 2> /dev/null; then
        echo "These have drifted, and their jobs' logs say how. Remove that access, adopt it, or list it as unmanaged."
        exit 1
      fi

deploy-approved:
  extends: .cluster
  stage: approved
  needs:
    - {job: deploy, optional: true}
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && $APPROVAL != "no"
      when: manual
      allow_failure: true
  resource_group: kubegrant-deploy-$CLUSTER
  environment: $CLUSTER
