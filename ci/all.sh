#!/usr/bin/env bash
# Runs every job that Linux can, or those named, as in `ci/all.sh lint test`. Each installs what it
# needs. A failure does not stop the others; the table at the end says how each went.
set -uo pipefail
cd "$(dirname "$0")" || exit

jobs=("$@")
if ((${#jobs[@]} == 0)); then
  for script in *.sh; do # The files that are only sourced are not executable.
    [[ -x $script && $script != all.sh ]] && jobs+=("${script%.sh}")
  done
fi
for job in "${jobs[@]}"; do
  if [[ ! -x $job.sh || $job == all ]]; then
    echo "all.sh: there is no job '$job'; the jobs are the executable scripts in ci/" >&2
    exit 2
  fi
done

trap 'exit 130' INT
rows=() status=0
for job in "${jobs[@]}"; do
  printf '\n==== %s\n' "$job"
  start=$SECONDS
  if [[ $job == gpu && $# == 0 ]] && ! nvidia-smi --list-gpus &>/dev/null; then
    result="skipped: there is no GPU"
  elif (cd .. && "ci/$job.sh"); then
    result=passed
  else
    result=FAILED status=1
  fi
  rows+=("$(printf '%-14s %5d s  %s' "$job" $((SECONDS - start)) "$result")")
done
printf '%s\n' "" "${rows[@]}"
exit "$status"
