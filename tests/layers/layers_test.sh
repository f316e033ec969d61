#!/usr/bin/env bash
# Runs check_layers.cmake on the source tree, and on small trees that each break one rule.
# usage: layers_test.sh CMAKE -DFRAMEWORK_LAYERS=... -DCOMMON_LAYERS=...
set -euo pipefail

directory=$(dirname "$(realpath "$0")")
cmake_command=("$@")
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

check_tree() { "${cmake_command[@]}" "-DROOT=$1" -P "$directory/check_layers.cmake"; }

# expect_violation CODE INCLUDE_LINE FILE...: the first file has the line, and the others are empty.
expect_violation() {
  local code=$1 include_line=$2 file output
  shift 2
  rm -rf "${tree:?}"/*
  for file in "$@"; do install -D /dev/null "$tree/$file"; done
  echo "$include_line" >"$tree/$1"
  if output=$(check_tree "$tree" 2>&1) || [[ $output != *"[$code]"* ]]; then
    echo "expected [$code] for $1 with '$include_line', got: $output" >&2
    exit 1
  fi
}

expect_violation forbidden-include '#include "run/b.hpp"' framework/text/a.cpp framework/run/b.hpp
expect_violation forbidden-include '#include <run/b.hpp>' framework/text/a.cpp framework/run/b.hpp
expect_violation forbidden-include '#include "../b.hpp"' framework/run/storage/a.cpp framework/run/b.hpp
expect_violation forbidden-include '#include "estimator/model_file.hpp"' \
  framework/evaluation/a.cpp framework/estimator/model_file.hpp
expect_violation forbidden-include '#include "knn/b.hpp"' plugins/svm/a.cpp plugins/knn/b.hpp
expect_violation forbidden-include '#include "text/b.hpp"' plugins/svm/a.cpp framework/text/b.hpp
expect_violation forbidden-include '#include "common/tree/b.hpp"' \
  plugins/common/memory/a.cpp plugins/common/tree/b.hpp
expect_violation unlisted-directory '' framework/other/a.cpp
expect_violation too-many-modules '' framework/text/module_{1..17}.cpp

check_tree "$(realpath "$directory/../..")"
