#!/bin/bash
# Runs piglit's OpenCL tests on one driver.
# usage: piglit.sh DRIVER [REGEX]    REGEX picks tests by path; logs go to $KL_LOGS if it is set
set -euo pipefail
# shellcheck source=tests/cpu-backend/suites/suite.sh
source "$(dirname "$0")/suite.sh"

use_only_driver "${1:?usage: piglit.sh DRIVER [REGEX]}"
logs=$(realpath "${KL_LOGS:-$work}")
export logs
piglit=${KL_PIGLIT:-/usr/lib/x86_64-linux-gnu/piglit}
require_installed "$piglit/bin/cl-program-tester" piglit
mkdir -p "$logs"
cd "$piglit"

run_one() {
  local log=$logs/${1//\//_}.log command=("$1") verdict
  [[ $1 == bin/* ]] || command=(bin/cl-program-tester "$1")
  timeout 600 "${command[@]}" >"$log" 2>&1
  verdict=$(sed -n 's/^PIGLIT: {"result": "\(.*\)" *}/\1/p' "$log" | tail -n 1)
  echo "${verdict:-crash} $1"
}
export -f run_one

{
  find bin -name 'cl-*' ! -name cl-program-tester ! -name 'cl-interop-*'
  find tests/cl/program generated_tests/cl -name '*.cl' -o -name '*.program_test'
} | grep -E "${2:-.}" | sort | run_all run_one
