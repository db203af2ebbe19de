# A results file as a Markdown table of milliseconds, with the built-in driver's lead over the fastest peer
# that gave the right answer.
def short: if . >= 100 then round elif . >= 10 then . * 10 | round / 10 else . * 100 | round / 100 end;
def mean: map(log) | add / length | exp;
def shown: if .status == "ok" then .median_ns / 1e6 | short else .status end;

([.cells[].device] - ["builtin"] | unique) as $peers
| [.cells | group_by(.experiment)[] | INDEX(.device)
   | .lead = ([.[$peers[]] | select(.status == "ok").median_ns] | min) / .builtin.median_ns] as $rows
| "| Kernel | builtin | \($peers | join(" | ")) | Lead |",
  "|---|--:|\("--:|" * ($peers | length))--:|",
  ($rows[] | "| \(.builtin.experiment) | \([.builtin, .[$peers[]] | shown | tostring] | join(" | ")) | \(.lead | short) |"),
  "",
  "Geometric mean of the lead: \($rows | map(.lead) | mean | short); least: \($rows | map(.lead) | min | short).",
  ($peers[] as $peer
   | "Against \($peer): \([$rows[] | select(.[$peer].status == "ok") | .[$peer].median_ns / .builtin.median_ns] | mean | short).")
