# The command lines whose output is pinned, beyond those of 0.1. They run in a copy of inputs/, with ../0.1.1.yaml as
# kubegrant.yaml. Together, the lines of a group fill the keys of its output, which is recorded in outputs/GROUP.yaml.

# The clock of the deployed example. Its grants end soon after, so they have jobs, and Terraform sees them as not ended.
now: "2099-01-01T00:00:00Z"

offline:
  validate:
    - kubegrant validate --format json
  grants:
    - kubegrant grants --format json
    - kubegrant grants --from small.yaml --as ann@example.com --members members.csv --format json
    - kubegrant grants --team shop --format csv
  usage:
    - kubegrant usage --from small.yaml --audit-log audit.jsonl --format json
    - kubegrant usage --from small.yaml --audit-log audit.jsonl --unused --format csv
    - kubegrant usage --from small.yaml --audit-log absent.jsonl
  usage-suggest:
    - kubegrant usage --from small.yaml --audit-log audit.jsonl --suggest --as ann@example.com --format json
  can-i:
    - kubegrant can-i get pods --as bob@example.com -n shop --from small.yaml --members members.csv --format json
    - kubegrant can-i get secrets --as-group shop-devs -n shop-dev --indirect --format json
  who-can:
    - kubegrant who-can get pods -n shop --from small.yaml --members members.csv --format json
  # baseline.json is this release's own audit of small.yaml.
  audit:
    - kubegrant audit --from small.yaml --members members.csv --format json
    - kubegrant audit --from small.yaml --baseline baseline.json --format json
    - kubegrant audit --from wider.yaml --baseline baseline.json --format json
  review:
    - kubegrant review --base small.yaml --head wider.yaml --members members.csv --format json

# These run against a sandbox that holds inputs/live.yaml.
live:
  revoke:
    - kubegrant revoke revoking.yaml --dry-run --format json
    - kubegrant revoke revoking.yaml --yes --format json
    - kubegrant revoke never-deployed.yaml --yes
