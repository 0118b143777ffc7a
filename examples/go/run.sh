#!/bin/sh
# Runs the example twice: before its cluster is up, and after. PORT moves the cluster.
set -eu
cd "$(dirname "$0")/../.."
port=${PORT:-7430}
dir=$(mktemp -d)
cluster=
stop() {
	if [ -n "$cluster" ] && kill "$cluster" 2>/dev/null; then wait "$cluster" || true; fi
	rm -rf "$dir"
}
trap stop EXIT
trap 'exit 1' INT TERM

go build -o "$dir/tasks" ./examples/go
bin/synod secret >"$dir/jwt-secret"
tasks() { "$dir/tasks" -nodes "http://127.0.0.1:$port" -store "$dir/tasks.db" -jwt-secret-file "$dir/jwt-secret" "$@"; }

echo "With no cluster:"
tasks "Buy milk"

bin/synod dev --dir "$dir/cluster" --port "$port" --app examples/apps/team --jwt-secret-file "$dir/jwt-secret" </dev/null >"$dir/log" 2>&1 &
cluster=$!
until bin/synod deploy examples/apps/team --url "http://127.0.0.1:$port" --token-file "$dir/cluster/token" >/dev/null 2>&1; do
	kill -0 "$cluster" 2>/dev/null || { cat "$dir/log" >&2; exit 1; }
	sleep 0.2
done

echo "With the cluster up, and a title that its schema forbids:"
tasks "Walk the dog" ""
