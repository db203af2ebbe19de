#!/bin/bash
# Runs clinfo and clpeak on one driver.
# usage: programs.sh DRIVER [REGEX]    REGEX picks programs by name; logs go to $KL_LOGS if it is set
set -euo pipefail
# shellcheck source=tests/cpu-backend/suites/suite.sh
source "$(dirname "$0")/suite.sh"

use_only_driver "${1:?usage: programs.sh DRIVER [REGEX]}"
logs=$(realpath "${KL_LOGS:-$work}")
export logs
mkdir -p "$logs"

run_one() {
  local log=$logs/$1.log verdict=pass
  timeout 3600 "$1" >"$log" 2>&1 || verdict=fail
  # These two print the errors that they meet, and still exit with 0.
  grep -qE ': error -?[0-9]|\(-[0-9]+\)|platforms +0' "$log" && verdict=fail
  echo "$verdict $1"
}
export -f run_one

require_installed /usr/bin/clpeak clpeak
printf '%s\n' clinfo clpeak | grep -E "${2:-.}" | run_all run_one
