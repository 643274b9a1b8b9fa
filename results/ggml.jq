# fast's speed over that of ggml at its better setting: the geometric mean over the layers, and the lowest.
def rounded: . * 100 | round / 100;

.results
| group_by([.problem, .threads])
| map(.[0] + {ratio: (1 / (map(select(.variant == "ggml") | .speedup) | max))})
| (["tokens", "threads", "type", "mean", "lowest"] | @tsv),
  (group_by([.m, .threads, .dtype])[]
   | [.[0].m, .[0].threads, .[0].dtype, (map(.ratio | log) | add / length | exp | rounded), (map(.ratio) | min | rounded)]
   | @tsv)
