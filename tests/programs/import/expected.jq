# Reads the corpus's expected.tsv, and prints "right", "wrong" or "aggregate" for each value of $file in $results.
def our_name:
    sub(":u$"; "") as $name | {
        "cpu-cycles": "cycles", "branch-instructions": "branches", "seconds time elapsed": "wall_ns",
        "seconds user": "user_ns", "seconds sys": "sys_ns", "mean": "wall_ns", "median": "wall_ns", "min": "wall_ns",
        "max": "wall_ns", "times": "wall_ns", "user": "user_ns", "system": "sys_ns", "real_time": "wall_ns",
        "cpu_time": "cpu_ns", "time_wall_clock": "wall_ns", "time_cpu": "cpu_ns", "time_user": "user_ns",
        "time_system": "sys_ns", "memory_peak_resident": "max_rss_bytes", "cpu_cycles": "cycles",
        "cache_references": "cache-references", "cache_misses": "cache-misses", "branch_misses": "branch-misses"
    }[$name] // $name;

def summary($kind):
    if $kind == "times" then length
    elif $kind == "min" then min
    elif $kind == "max" then max
    elif $kind == "median" then sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2
    else add / length end;

inputs | split("\t") | select(.[0] == $file) | . as [$_, $name, $metric, $expected, $unit, $derivation]
| ($metric | our_name) as $ours
| ($name + ($derivation | capture("; (?<param>[a-z]+=[0-9]+)$") | ":" + .param) // $name) as $title
| [$results[0].benchmarks[] | select($name == "-" or .name == $title)][0] as $row
| ($row.counts[$metric] // ($row.samples[$ours] | values | summary($metric)) // null) as $actual
| if $derivation | test("aggregate row") then (if $row then "wrong" else "aggregate" end)
  elif $expected | startswith("<") then (if $actual == null and $row.absent[$ours] then "right" else "wrong" end)
  else
    # A benchmark's total is the summary, where Callgrind's is above the sum over functions.
    (($derivation | capture("summary line says (?<total>[0-9]+)").total) // $expected | tonumber)
    * ({"s": 1e9, "second": 1e9, "msec": 1e6}[$unit] // 1)
    | if $actual != null and (. - $actual | fabs) <= 1e-9 * . then "right" else "wrong" end
  end
| "\(.) \($file) \($name) \($metric): expected \($expected) \($unit), read \($actual)"
