# From a report whose baseline is `fast`: its speed over the best library's on each problem, by the
# paired speed-ups, as one Markdown table for each number of threads. The warnings follow, since they
# tell of a library that was not at its best.

def fixed($places): (. * pow(10; $places) | round | tostring) as $digits
  | ("000"[:[$places + 1 - ($digits | length), 0] | max] + $digits)
  | .[:-$places] + "." + .[-$places:];

def race:
  (map(select(.variant == "fast")) | first) as $fast
  | (map(select(.variant | IN("fast", "unfused") | not)) | max_by(.speedup)) as $best
  | select($fast and $best)
  | {place: $fast.place, size: $fast.size, gflops: $fast.gflops, best: $best.variant,
     ratio: (1 / $best.speedup)};

def tables:
  [.results | to_entries[] | .value + {place: .key} | select(.status == "ok")]
  | group_by(.threads)[]
  | .[0].threads as $threads
  | [group_by(.problem)[] | race] | sort_by(.place)
  | select(length > 0)
  | "| Threads | Size | fast, GFLOP/s | Best library | Ratio |",
    "| --- | --- | --- | --- | --- |",
    (.[] | "| \($threads) | \(.size) | \(.gflops | fixed(1)) | \(.best) | \(.ratio | fixed(2)) |"),
    "",
    "Geometric mean \(map(.ratio | log) | add / length | exp | fixed(2)), lowest \(map(.ratio) | min | fixed(2)).",
    "";

tables, (.warnings[]? | "Warning: \(.)")
