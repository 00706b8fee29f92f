#!/usr/bin/env bash
# Usage: run.sh [FOLDER]
# Runs the programs beside this script on the GPU, then again under compute-sanitizer. Writes
# report.txt, and the whole output as log.txt, in FOLDER (default: the current one).
set -uo pipefail
shopt -s nullglob

mkdir -p "${1:-.}" && output=$(cd "${1:-.}" && pwd) || exit
report=$output/report.txt
log=$output/log.txt
packed=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
kit=$scratch/programs
mkdir "$kit" && cp -r "$packed"/{tests,examples,benches} "$kit" && gunzip -r "$kit" || exit
chmod -R u+wx "$kit"
: >"$report"
: >"$log"

# In seconds. One program that hangs must leave time for the others.
total_limit=450
step_limit=150
passed=0 failed=0 skipped=0

say() { echo "$*" | tee -a "$report"; }

skip() {
    say "skipped  $1: $2"
    skipped=$((skipped + 1))
}

# step NAME COMMAND...
step() {
    local name=$1 start=$SECONDS limit=$((total_limit - SECONDS)) status
    shift
    if ((limit <= 0)); then
        say "FAILED   $name: no time left to start it"
        failed=$((failed + 1))
        return 1
    fi
    ((limit < step_limit)) || limit=$step_limit
    timeout --kill-after=5 "$limit" "$@" >last.txt 2>&1 </dev/null
    status=$?
    { echo "=== $name"; cat last.txt; } >>"$log"
    if ((status == 0)); then
        say "ok       $name ($((SECONDS - start)) s)"
        passed=$((passed + 1))
    else
        ((status != 124)) || status="124, stopped after $limit s"
        say "FAILED   $name (status $status)"
        failed=$((failed + 1))
        quote < <(tail -n 30 last.txt)
        return 1
    fi
}

quote() { sed 's/^/         /' | tee -a "$report"; }

say "chevrons hardware kit, $(date -u '+%F %R') UTC, $(uname -srm)"
say "$(timeout 10 nvidia-smi --format=csv --query-gpu=name,compute_cap,driver_version 2>/dev/null ||
    echo "nvidia-smi names no GPU, so these may not be results from hardware.")"

# A device that is asked for by name never falls back to the CPU.
on_gpu=(env "CHEVRONS_DEVICE=${CHEVRONS_DEVICE:-cuda}")

for program in "$kit"/examples/* "$kit"/benches/*; do
    arguments=()
    [[ $program != "$kit"/benches/* ]] || arguments=(--bench)
    step "${program#"$kit"/}" "${on_gpu[@]}" "$program" "${arguments[@]}" && quote <last.txt
done

for program in "$kit"/tests/*; do
    step "${program#"$kit"/}" "$program" && quote < <(grep '^test result' last.txt)
    conditional=(--ignored needs_driver needs_nvrtc --skip needs_simulator)
    if [[ $("$program" --list "${conditional[@]}") == *': test'* ]]; then
        step "${program#"$kit"/} with a driver" "$program" "${conditional[@]}" &&
            quote < <(grep '^test result' last.txt)
    fi
done

sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer)
for tool in memcheck synccheck racecheck; do
    if [[ -z $sanitizer ]]; then
        skip "$tool" "compute-sanitizer is not installed"
        continue
    fi
    # Tests provoke driver errors on purpose.
    check=("$sanitizer" --tool "$tool" --error-exitcode 1 --report-api-errors no)
    for program in "$kit"/tests/kernels "$kit"/examples/*; do
        step "$tool ${program#"$kit"/}" "${on_gpu[@]}" "${check[@]}" "$program"
    done
done

say "$passed passed, $failed failed, $skipped skipped"
say "Took $SECONDS s."
((passed > 0 && failed == 0))
