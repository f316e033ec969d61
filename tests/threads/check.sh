#!/usr/bin/env bash
# Runs melon's threaded code on 8 threads and fails if ThreadSanitizer reports anything.
# usage: check.sh BUILD_DIRECTORY, for a build with MELON_SANITIZE=thread
set -euo pipefail

build_directory=$(realpath "${1:?usage: check.sh BUILD_DIRECTORY}")
source_directory=$(realpath "$(dirname "$0")/../..")
melon=$build_directory/bin/melon
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$work_directory"
# Worker processes write their reports to files, so none can be lost with their output.
# By default each process would sleep for a second at exit.
export TSAN_OPTIONS="log_path=$work_directory/report atexit_sleep_ms=0"

has_reports() { compgen -G 'report.*' >/dev/null; }

# run_without_races ARGUMENT...
run_without_races() {
  if ! "$melon" "$@" >output 2>&1 || has_reports; then
    cat output report.* >&2
    echo "FAILED: melon $*" >&2
    exit 1
  fi
}

# A plugin with a known data race shows that the sanitizer sees into melon's parallel loops.
echo "{dataset: $source_directory/data/sine.csv, model: data_race, evaluation: train}" >race.yaml
"$melon" run race.yaml --plugins "$build_directory/test_plugins" --jobs 8 >output 2>&1 || true
if ! grep -qs 'data race' report.*; then
  echo "FAILED: ThreadSanitizer did not report the data race of the plugin 'data_race'" >&2
  exit 1
fi
rm report.*

experiment=$source_directory/tests/threads/all_plugins.yaml
run_without_races run "$experiment" --jobs 8 --out run
for model in random_forest svm; do
  run_without_races fit "$experiment" --set "datasets=[$source_directory/data/spambase.csv.gz]" \
    --model $model --jobs 8 -o model
  run_without_races predict model "$source_directory/data/spambase.csv.gz" --jobs 8
done
for library in "$build_directory"/lib/melon/plugins/*.so; do
  run_without_races plugin check "$library"
done
echo "ok: no data race in run, fit, predict or the checks of the bundled plugins"
