#!/bin/sh
# Reviews a one-line change to kubegrant.yaml, made in a scratch copy. Arguments go to `kubegrant review`.
set -eu
project=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

ln -s "$project/examples" "$scratch/examples"
cp "$project/kubegrant.yaml" "$scratch/before.yaml"
cd "$scratch"
sed -f examples/innocent-change/change.sed before.yaml > kubegrant.yaml

echo "The change:" >&2
diff before.yaml kubegrant.yaml | grep '^[<>]' >&2
echo >&2
PATH="$PATH:$project/.venv/bin" kubegrant review --base before.yaml --head kubegrant.yaml "$@"
