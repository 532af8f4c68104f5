# The options, workload names and JSON keys of version 1.0 still work. Remove nothing from here.
include(${CMAKE_CURRENT_LIST_DIR}/expect.cmake)

# Each of the keys must be in the object at `path` in the JSON that `output` holds.
function(expect_keys path)
    foreach(key ${ARGN})
        string(JSON type TYPE "${output}" ${path} ${key})
    endforeach()
endfunction()

expect(0 "^Usage" ${BENCH} -h)
expect(0 "^Usage" ${BENCH} --help)
expect(0 "^bobbin-bench 1\\." ${BENCH} -V)
expect(0 "^bobbin-bench 1\\." ${BENCH} --version)

set(names jobs jobs-from-four jobs-coarse job-instructions fib-join fib-handles queens tree loop-1e3
    grain-1ns grain-10ms grain-skewed sort latency-awake latency-asleep frame-cpu wavefront
    round-trip guard channel tick-100 tick-10000 tick-100000 tick-sleepers coroutine-start
    coroutine-memory generator trace crowd-jobs crowd-fib crowd-loop crowd-bursts)
foreach(power RANGE 4 7)
    list(APPEND names loop-1e${power} skewed-1e${power} nested-1e${power} reduce-1e${power})
endforeach()
list(JOIN names , names)
expect(0 "^jobs " ${BENCH} --list --filter ${names})

expect(0 "" ${BENCH} --filter grain-1ns --threads 1,2 --rounds 2 --seconds 0.001 --smoke --json
    --report report.html --markdown page.md --chart chart.svg)
expect_file(report.html "grain-1ns")
expect_file(page.md "grain-1ns")
expect_file(chart.svg "^<svg ")
expect_keys("" version compiler peers date kernel cpu cpus load smoke workloads)
expect_keys("workloads;0" name title per series targets)
expect_keys("workloads;0;series;1" contender label threads status idiom metrics)
expect_keys("workloads;0;series;1;metrics;time" unit median min max rounds)
expect_keys("workloads;0;series;1;metrics;time;rounds" 0 1)
expect_keys("workloads;0;targets;0" target metric threads verdict rival speedup)

# Bobbin's figures for the workload must have these keys.
function(expect_metrics workload series)
    expect(0 "" ${BENCH} --filter ${workload} --smoke --json)
    expect_keys("workloads;0;series;${series};metrics" ${ARGN})
endfunction()
expect_metrics(latency-awake 0 p50 p90 p99)
expect_metrics(frame-cpu 1 cpu)
expect_metrics(coroutine-memory 0 memory kept)
expect_metrics(crowd-fib 1 time steals failed_steals wakes sleeps)
