#!/usr/bin/env bash
# Usage: npm run bench [-- NAME...]. Needs Linux, Node 24, unshare and ip; import-inspect also Python.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- peer pacing scale large-cases commands statistics aws-cost aws-api

export PROMPTFOO_DIR="${XDG_CACHE_HOME:-$HOME/.cache}/bakeoff/promptfoo"
if [[ " $* " =~ \ (peer|import-promptfoo)\  ]]; then
  node -e 'process.exit(parseInt(process.versions.node) >= 24 ? 0 : 1)' || { echo "promptfoo needs Node 24." >&2; exit 2; }
  [ -d "$PROMPTFOO_DIR/node_modules/promptfoo" ] || npm install --prefix "$PROMPTFOO_DIR" --ignore-scripts promptfoo@0.126.0
fi
export INSPECT_DIR="${XDG_CACHE_HOME:-$HOME/.cache}/bakeoff/inspect"
if [[ " $* " == *" import-inspect "* && ! -x "$INSPECT_DIR/bin/inspect" ]]; then
  python3 -m venv "$INSPECT_DIR" && "$INSPECT_DIR/bin/pip" install --quiet inspect-ai==0.3.299 openai==3.77.0
fi
npm run --silent build

for name in "$@"; do
  # promptfoo and Inspect call out even with telemetry off, so they get a network with nothing but loopback.
  [[ "$name" == peer || "$name" == import-* ]] && isolated=(unshare -rn sh -c 'ip link set lo up && exec "$@"' sh) || isolated=()
  "${isolated[@]}" node --import tsx "bench/$name.ts"
done
