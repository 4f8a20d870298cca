#!/bin/sh
# Runs the cases of a GPU bundle, and prints a table. It only reads the GPU's settings.
#
# cases.txt names the cases. Each is a folder with `program` and `case.sh`, and the first folder of
# its name is its part. The part `device` shows that kernels run on the device. If it fails, no
# other case passes.
set -u
export LC_ALL=C

usage() {
  cat <<'END'
usage: run.sh [OPTIONS] [TEXT...]

Runs the cases that have one of the TEXTs in their names, or all. The names begin with the
parts: bench/, modes/, random/ and tests/. Exits with 0 if all of them pass, and else with 1.

  --list          only name the cases
  --logs FOLDER   where the logs go (default: davit-gpu-logs)
  --jobs N        tests that run at a time (default: one for each core, at most 8)
  --seconds N     time for the whole run (default: 285)
  --each N        seconds for one case (default: 30)
END
}

refuse() {
  echo "run.sh: $*" >&2
  exit 2
}

# Prints the names of the cases to run.
choose() {
  [ $# -gt 0 ] || set -- /
  printf '%s\n' device/ "$@" | grep -F -f - "$here/cases.txt"
}

# Prints the path of the driver's library, if there is one.
find_driver() {
  {
    echo "${LD_LIBRARY_PATH:-}" | tr : '\n'
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null |
      sed -n 's|.*x86-64.* => \(.*\)/libcuda\.so\.1$|\1|p'
    printf '%s\n' /usr/local/nvidia/lib64 /usr/lib/x86_64-linux-gnu /usr/lib64 /usr/lib/wsl/lib
  } | while read -r folder; do
    if [ -n "$folder" ] && [ -e "$folder/libcuda.so.1" ]; then
      echo "$(cd "$folder" && pwd)/libcuda.so.1"
      break
    fi
  done
}

# Sets `libraries` to the programs' library path, and prints what they will run on.
find_device() {
  # libomptarget opens libomp and the driver by names that only their development packages have.
  mkdir "$work/links"
  [ ! -e "$here/lib/libomp.so.5" ] || ln -s "$here/lib/libomp.so.5" "$work/links/libomp.so"
  libraries=$work/links:$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  echo "built for: $gpu"
  [ "$gpu" != simt ] || return 0
  driver=$(find_driver)
  if [ -z "$driver" ]; then
    echo "driver: there is no libcuda.so.1"
    return
  fi
  ln -s "$driver" "$work/links/libcuda.so"
  libraries=$libraries:${driver%/*}
  echo "driver: $(readlink -f "$driver")"
  PATH=$PATH:/usr/local/nvidia/bin LD_LIBRARY_PATH=${driver%/*} timeout -s KILL 5 nvidia-smi \
    --query-gpu=name,memory.total,driver_version --format=csv,noheader >"$work/gpus" 2>/dev/null ||
    echo "unknown, since nvidia-smi gives no answer" >"$work/gpus"
  sed 's/^/GPU: /' "$work/gpus"
}

# Filters an output as the test harness does before it compares.
normalize() {
  # Unlike sed, grep ends a last line that has no newline.
  sed 's/^[[:space:]]*//; s/[[:space:]]*$//' | grep -a -v '^$' |
    if [ "$order" = any ]; then sort; else cat; fi
}

# Prints what is wrong with the run in the current folder, which ended with status $1.
judge() {
  if [ "$1" = 137 ] && [ "$took" -ge "$limit" ]; then
    echo "still running after $limit s"
  elif [ "$status" = nonzero ] && [ "$1" = 0 ]; then
    echo "exit status 0, expected nonzero"
  elif [ "$status" != nonzero ] && [ "$1" != "$status" ]; then
    echo "exit status $1, expected $status"
  fi
  printf '%s\n' "$messages" | while IFS= read -r text; do
    [ -z "$text" ] || grep -qF -e "$text" stderr || printf "standard error lacks '%s'\n" "$text"
  done
  if [ -n "${output+set}" ]; then
    printf '%s\n' "$output" | normalize >expected
    normalize <stdout | diff -a expected - >difference || echo "wrong output"
  fi
}

# run_case NAME DEADLINE: leaves `log` in the case's work folder, and `passed` or `failed`.
run_case() (
  name=$1 limit=$(($2 - $(date +%s)))
  [ "$limit" -le "$each" ] || limit=$each
  [ "$limit" -gt 0 ] || return 0
  settings='' arguments='' status='' order='' messages='' build_error=''
  unset output
  # shellcheck source=/dev/null
  . "$here/$name/case.sh"
  cd "$work/$name" || return
  touch stdout stderr difference
  took=0 problems=${build_error:+does not build: $build_error}
  if [ -z "$problems" ]; then
    eval "set -- $settings \"\$here/\$name/program\" $arguments"
    began=$(date +%s)
    # With KILL, timeout ends itself too, and so does not wait for a process stuck in the driver.
    timeout -s KILL "$limit" env LD_LIBRARY_PATH="$libraries" "$@" </dev/null >stdout 2>stderr &
    echo $! >"$work/running/$worker"
    wait $! 2>/dev/null
    ended=$? took=$(($(date +%s) - began))
    rm "$work/running/$worker"
    problems=$(judge $ended)
  fi
  if [ -z "$problems" ] && [ -e "$work/no-device" ]; then
    problems="does not count, since kernels do not run on the device"
  fi
  {
    printf '=== %s: %s (%s s)\n$ %s program %s\n' "$name" "${problems:-passed}" "$took" \
      "$settings" "$arguments"
    for file in stdout stderr difference; do
      [ ! -s $file ] || { echo "--- $file" && cat $file && echo; }
    done
  } >log
  if [ -z "$problems" ]; then
    touch passed
  else
    {
      printf 'FAILED %s: %s\n' "$name" "$(printf '%s' "$problems" | sed '$!s/$/;/' | tr '\n' ' ')"
      { head -n 2 stderr && grep -a -m 2 '^<' difference; grep -a -m 2 '^>' difference; } |
        sed 's/^/    /'
    } | cut -c 1-220 >failed
  fi
)

names_in() { grep "^$1/" "$work/chosen"; }

# run_part PART JOBS DEADLINE: each worker takes the next case whose work folder it can make.
run_part() {
  echo "running $(names_in "$1" | wc -l) of $1"
  names_in "$1" | sed 's|/[^/]*$||' | (cd "$work" && xargs mkdir -p)
  for worker in $(seq "$2"); do
    for name in $(names_in "$1"); do
      [ ! -e "$work/interrupted" ] || exit
      if mkdir "$work/$name" 2>/dev/null; then run_case "$name" "$3"; fi
    done &
  done
  wait
  for name in $(names_in "$1"); do cat "$work/$name/log" 2>/dev/null; done >"$logs/$1.log"
}

# Ends the running cases, each of which is a process group, and then the script.
interrupt() {
  touch "$work/interrupted"
  cat "$work"/running/* 2>/dev/null | while read -r group; do kill -s KILL -- "-$group"; done
  wait
  gather log >"$logs/interrupted.log"
  exit 1
}

# Prints one file from the work folder of each case that has it.
gather() { while read -r name; do cat "$work/$name/$1" 2>/dev/null; done <"$work/chosen"; }

# Fails if the checksums of a benchmark differ.
print_timings() (
  result=0
  for benchmark in $(names_in bench | cut -d / -f 2 | uniq); do
    mkdir -p "$work/timings/$benchmark" && cd "$work/timings/$benchmark" || exit
    set --
    for name in $(names_in "bench/$benchmark"); do
      cat "$work/$name/stdout" >"${name##*/}" 2>/dev/null
      set -- "$@" "${name##*/}"
    done
    awk -v title="$benchmark" -f "$here/timings.awk" "$@" || result=1
    echo
  done
  exit $result
)

# Fails unless every case has passed.
print_counts() {
  result=0
  printf '%-8s %7s %7s %8s\n' part passed failed "not run"
  for part in $parts; do
    passed=0 failed=0 missed=0
    for name in $(names_in "$part"); do
      if [ -e "$work/$name/passed" ]; then
        passed=$((passed + 1))
      elif [ -e "$work/$name/failed" ]; then
        failed=$((failed + 1))
      else
        missed=$((missed + 1))
      fi
    done
    printf '%-8s %7d %7d %8d\n' "$part" $passed $failed $missed
    [ $((failed + missed)) = 0 ] || result=1
  done
  return $result
}

here=$(cd "$(dirname "$0")" && pwd)
gpu=$(cat "$here/gpu.txt") || refuse "this script runs from the archive that ./dev gpu-bundle writes"
start=$(date +%s)
logs=davit-gpu-logs seconds=285 each=30 jobs=$(nproc) list=false
[ "$jobs" -le 8 ] || jobs=8
while [ $# -gt 0 ]; do
  case $1 in
  --list) list=true ;;
  --logs | --jobs | --seconds | --each)
    [ $# -gt 1 ] || refuse "$1 needs a value"
    case $1:$2 in
    --logs:*) logs=$2 ;;
    *:*[!0-9]* | *:0* | *:) refuse "$1 needs a positive number, not '$2'" ;;
    --jobs:*) jobs=$2 ;;
    --seconds:*) seconds=$2 ;;
    --each:*) each=$2 ;;
    esac
    shift
    ;;
  -h | --help) usage && exit ;;
  -*) refuse "unknown option '$1'; see --help" ;;
  *) break ;;
  esac
  shift
done
for text in "$@"; do
  grep -qF -e "$text" "$here/cases.txt" || refuse "no case has '$text' in its name"
done
if $list; then
  choose "$@"
  exit
fi

mkdir -p "$logs" && work=$(mktemp -d) && mkdir "$work/running" || exit 2
trap 'rm -rf "$work"' EXIT
trap interrupt INT TERM HUP
(cd "$logs" && rm -f summary.txt interrupted.log device.log bench.log modes.log random.log tests.log)
# shellcheck disable=SC3045 # Every sh has this option. A core file would hold all of LLVM.
ulimit -c 0
choose "$@" >"$work/chosen"
parts=$(cut -d / -f 1 "$work/chosen" | uniq)
find_device >"$work/machine"

# Where tests follow, an earlier part may take only a third of the time, whatever hangs in it.
for part in $parts; do
  deadline=$((start + seconds)) share=$(($(date +%s) + (seconds + 2) / 3))
  if [ "$part" != "$(echo "$parts" | tail -n 1)" ] && [ $share -lt $deadline ]; then
    deadline=$share
  fi
  case $part in
  device | bench) run_part "$part" 1 $deadline ;; # alone on the GPU
  *) run_part "$part" "$jobs" $deadline ;;
  esac
  [ -e "$work/$(names_in device)/passed" ] || touch "$work/no-device"
done

verdict=PASSED
{
  cat "$work/machine"
  echo
  [ -e "$work/no-device" ] || print_timings || verdict=FAILED
  print_counts || verdict=FAILED
  echo "$verdict in $(($(date +%s) - start)) s; the logs are in $logs"
} >"$work/table"
{ gather failed && echo; cat "$work/table"; } >"$logs/summary.txt"
# The first failures in full, then some more by name.
gather failed | awk '/^FAILED/ { n++ } n <= 12 || (n <= 40 && /^FAILED/)
  END { if (n > 40) print "and " n - 40 " more, which summary.txt has" }'
echo
cat "$work/table"
[ $verdict = PASSED ]
