# Joins the outputs of one benchmark's builds into a table. Each file is named after its build and
# has lines of a kernel, microseconds and a checksum. The first file is the reference. Exits with 1
# if a checksum differs from the reference's, or a build lacks a kernel that another has.

function agrees(a, b) {
  # Sums are added in another order, so their last digits may differ.
  return a ~ /^-?[0-9.]/ && b ~ /^-?[0-9.]/ && (a - b) ^ 2 <= (1e-9 * b) ^ 2
}

NF == 3 && $2 ~ /^[0-9.]+$/ {
  if (!($1 in seen))
    kernels[++count] = $1
  seen[$1]
  time[FILENAME, $1] = $2
  checksum[FILENAME, $1] = $3
}

END {
  printf "%-22s", title " (us)"
  for (b = 1; b < ARGC; b++) {
    printf "%11s", ARGV[b]
    if (b > 1)
      printf "%8s", "ratio"
  }
  print "  checksums"
  for (k = 1; k <= count; k++) {
    first = ARGV[1] SUBSEP kernels[k]
    differences = ""
    printf "%-22s", kernels[k]
    for (b = 1; b < ARGC; b++) {
      this = ARGV[b] SUBSEP kernels[k]
      printf "%11s", (time[this] == "" ? "-" : time[this])
      if (b > 1)
        printf "%8s", (time[this] > 0 && time[first] > 0 ? sprintf("%.2f", time[this] / time[first]) : "-")
      if (!agrees(checksum[this], checksum[first]))
        differences = differences " " ARGV[b] "=" (checksum[this] == "" ? "none" : checksum[this])
    }
    if (differences == "") {
      print "  agree"
    } else {
      print "  DIFFER from " checksum[first] ":" differences
      failed = 1
    }
  }
  exit failed || count == 0
}
