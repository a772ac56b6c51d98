# Sourced by the checks that need a running grid. It also gives them a folder, $work, and tidies up.
work=$(mktemp -d)
hub=
trap '[ -z "$hub" ] || kill "$hub"; rm -rf "$work"' EXIT

# run_first_job starts a hub with the given market-grid and a new folder, and has it run a job.
run_first_job() {
  "$1" up --dir "$2" --listen 127.0.0.1:0 --busy 100% &
  hub=$!
  for _ in {1..300}; do
    "$1" nodes --dir "$2" >/dev/null 2>&1 && break
    sleep 0.1
  done
  timeout 60 "$1" submit --dir "$2" --wait -- echo hi | grep -x hi
}

stop_hub() {
  kill "$hub"
  wait "$hub"
  hub=
}
