#!/usr/bin/env bash
# Uses an installed melon as a user would: from a prefix that has been moved, and from the
# unpacked Debian package. usage: check.sh BUILD_DIRECTORY, or check.sh --prefix INSTALLED_PREFIX
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The developer's own plugins must not affect the result.
export HOME=$work/home
unset MELON_PLUGIN_PATH

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Prints a command's output only if it fails.
run_quietly() {
  "$@" >"$work/log" 2>&1 || {
    cat "$work/log" >&2
    fail "$*"
  }
}

# check_accuracy RUN MODEL...: each model scored above 0.9.
check_accuracy() {
  local run=$1 model
  shift
  for model in "$@"; do
    awk -F, -v model="$model" '$2 == model && $4 > 0.9 {found = 1} END {exit !found}' \
      "runs/$run/summary.csv" || fail "$model has no accuracy above 0.9 in $run"
  done
}

# check_runtime_is_self_contained PREFIX: melon runs where the C++ runtime of the compiler is absent.
check_runtime_is_self_contained() {
  local prefix=$1 runtime_directory
  runtime_directory=$(dirname "$(realpath "$(c++ -print-file-name=libstdc++.so.6)")")
  [[ ! $runtime_directory =~ ^(/usr)?/lib(64)?(/|$) ]] || return 0
  if ldd "$prefix/bin/melon" | grep -F "$runtime_directory/"; then
    fail "melon loads these libraries from the compiler's directory"
  fi
  if ! unshare --map-root-user --mount true 2>/dev/null; then
    echo "skipped: running with $runtime_directory hidden needs a mount namespace"
    return
  fi
  # shellcheck disable=SC2016 # the inner shell expands the arguments
  run_quietly unshare --map-root-user --mount sh -c 'mount -t tmpfs none "$1" && shift && exec "$@"' sh \
    "$runtime_directory" "$prefix/bin/melon" run "$prefix/share/melon/experiments/quickstart.yaml" --fresh
}

# check_installation PREFIX COMPILER [COMPILER_FLAGS]
check_installation() (
  prefix=$1
  melon=$prefix/bin/melon
  user_plugins=$HOME/.local/share/melon/plugins
  rm -rf "$HOME"
  mkdir -p "$user_plugins"
  cd "$HOME"

  run_quietly "$melon" run "$prefix/share/melon/experiments/quickstart.yaml"
  [[ -s runs/quickstart/report.html ]] || fail "the example wrote no report"

  check_runtime_is_self_contained "$prefix"

  run_quietly "$melon" plugin new mine
  CXX=$2 CXXFLAGS=${3:-} run_quietly cmake -S mine -B mine/build
  grep -qxF "melon_DIR:PATH=$prefix/lib/cmake/melon" mine/build/CMakeCache.txt ||
    fail "the scaffold found another melon"
  run_quietly cmake --build mine/build
  run_quietly "$melon" plugin check mine/build/mine.so
  cp mine/build/mine.so "$user_plugins"
  run_quietly "$melon" run mine/compare.yaml --no-report
  check_accuracy compare mine tuned boosted

  run_quietly cc -std=c99 -pedantic -Wall -Werror -shared -fPIC -I "$prefix/include" \
    "$prefix/share/doc/melon/examples/midpoint.c" -o "$user_plugins/midpoint.so"
  run_quietly "$melon" plugin check midpoint
  run_quietly "$melon" run mine/compare.yaml --no-report --set models.1=midpoint --set compare_to=midpoint
  check_accuracy compare midpoint
  echo "ok: an example, a scaffold built with $2 (checked, tuned, boosted) and a C plugin"
)

if [[ ${1:-} == --prefix ]]; then
  check_installation "$(realpath "${2:?}")" c++
  exit
fi
build=$(realpath "${1:?usage: check.sh BUILD_DIRECTORY}")
source=$(sed -n 's/^melon_SOURCE_DIR:STATIC=//p' "$build/CMakeCache.txt")

if readelf --dynamic "$build/bin/melon" | grep -E 'R(UN)?PATH.*(\[:|::|:\])'; then
  fail "an empty RUNPATH entry makes melon load libraries from the working directory"
fi

echo "From a prefix, moved after installing:"
run_quietly cmake --install "$build" --prefix "$work/first"
mv "$work/first" "$work/moved here"
[[ -z $(find "$work/moved here" -type l) ]] || fail "the installed tree contains symbolic links"
if grep -rlIF -e "$source/" -e "$build/" -e "$work/first" "$work/moved here"; then
  fail "these files name the checkout or the old prefix"
fi
check_installation "$work/moved here" clang++-22 "--gcc-install-dir=$(dirname "$(c++ -print-libgcc-file-name)")"

echo "From the Debian package:"
run_quietly cpack --config "$build/CPackConfig.cmake" -B "$work/package"
package=$(echo "$work"/package/melon_*.deb)
depends=$(dpkg-deb --field "$package" Depends)
for dependency in libtbb libyaml-cpp libsqlite3 libhwy gnuplot graphviz libarmadillo-dev; do
  [[ $depends == *"$dependency"* ]] || fail "the package does not depend on $dependency: $depends"
done
dpkg-deb --extract "$package" "$work/root"
check_installation "$work/root/usr" g++
