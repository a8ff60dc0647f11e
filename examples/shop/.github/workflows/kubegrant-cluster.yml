# One cluster's job, which deploy.yml calls. It needs state in a remote backend, and these in the cluster's environment:
#
# - The secret KUBECONFIG, with the deployer's kubeconfig. Any branch could read a secret of the repository.
# - The backend's credentials. Add them to `env` below.
name: Deploy access to one cluster

on:
  workflow_call:
    inputs:
      cluster:
        type: string
        required: true
      context:
        type: string
        required: true
      only-revoke:
        type: boolean
        default: false
      revoke-again:
        type: boolean
        default: false
    outputs:
      is-due:
        value: ${{ jobs.cluster.outputs.is-due }}
      has-drift:
        value: ${{ jobs.cluster.outputs.has-drift }}

jobs:
  cluster:
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    environment: ${{ inputs.cluster }}${{ inputs.only-revoke && '-revoke' || '' }}
    # One at a time. A newer job replaces one that still waits, which loses nothing: each deploys the newest main.
    concurrency:
      group: kubegrant-${{ inputs.only-revoke && 'revoke' || 'deploy' }}-${{ inputs.cluster }}
      cancel-in-progress: false
    env:
      CLUSTER: ${{ inputs.cluster }}
      CONTEXT: ${{ inputs.context }}
      TF_CLI_CONFIG_FILE: /dev/null # so that Terraform gets the app's providers, and not only those that kubegrant pins
      TF_CLI_ARGS_apply: -lock-timeout=10m # the jobs of several clusters may share a stack
    outputs:
      is-due: ${{ steps.compare.outputs.is-due }}
      has-drift: ${{ steps.compare.outputs.has-drift || steps.deploy.outputs.has-drift }}
    steps:
      # Not the commit that started the run, or running an old one again would bring revoked access back.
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
        timeout-minutes: 8
        run: |
          python -m venv .venv
          .venv/bin/pip install -r requirements.txt
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"

      - name: Log in
        id: login
        env:
          CONTENTS: ${{ secrets.KUBECONFIG }}
        run: |
          umask 077
          export KUBECONFIG="$RUNNER_TEMP/kubeconfig"
          echo "KUBECONFIG=$KUBECONFIG" >> "$GITHUB_ENV"
          printf '%s\n' "${CONTENTS:?Set the secret KUBECONFIG in the environment of this job.}" > "$KUBECONFIG"
          # Terraform's provider does not read KUBECONFIG.
          [ -e ~/.kube/config ] || install -D -m 600 "$KUBECONFIG" ~/.kube/config

      # This exits with 3 before a cluster's first deploy.
      - name: Revoke
        if: ${{ always() && inputs.only-revoke && steps.login.outcome == 'success' }}
        run: kubegrant revoke --synth --cluster "$CLUSTER" --yes || test $? = 3

      - uses: actions/cache@v4
        with:
          path: ~/.cache/kubegrant
          key: kubegrant-tools-${{ hashFiles('**/.venv/lib/*/site-packages/kubegrant/sandbox/**/*.json', '**/.venv/lib/*/site-packages/kubegrant/sandbox/tools.py') }}
      - name: Install cdktf and Terraform
        timeout-minutes: 8
        run: kubegrant sandbox install --deploy-only --link .venv/bin

      - name: See what awaits approval
        id: compare
        if: ${{ inputs.only-revoke }}
        run: |
          kubegrant deploy --cluster "$CLUSTER" --dry-run || case $? in
            1) echo "has-drift=true" >> "$GITHUB_OUTPUT" ;;
            3) echo "is-due=true" >> "$GITHUB_OUTPUT" ;;
            4) printf '%s=true\n' is-due has-drift >> "$GITHUB_OUTPUT" ;;
            *) exit 2 ;;
          esac

      # This revokes even if the tools are missing, if a stack fails, or if its time is up.
      - name: Deploy
        id: deploy
        if: ${{ always() && !inputs.only-revoke && steps.login.outcome == 'success' }}
        run: |
          timeout --foreground 35m kubegrant deploy --cluster "$CLUSTER" --yes || case $? in
            1) echo "has-drift=true" >> "$GITHUB_OUTPUT" ;;
            *) exit 2 ;;
          esac

      # A newer commit's revocation does not wait for this job, so the deploy may have undone it.
      - uses: actions/checkout@v5
        if: ${{ always() && inputs.revoke-again && steps.login.outcome == 'success' }}
        with:
          ref: main
          clean: false
          persist-credentials: false
      - name: Revoke again
        if: ${{ always() && inputs.revoke-again && steps.login.outcome == 'success' }}
        run: kubegrant revoke --synth --cluster "$CLUSTER" --yes || test $? = 3
