# The experiment of Huang and others, "MaGate Simulator: A Simulation Environment for a Decentralized
# Grid Scheduler", section 5. Its measure is RJC, the share of jobs that complete.
#
# From the paper: 100 sites of 64 or 128 processors and one of three systems; 100 jobs a site in
# 12 hours, of 1 to 5 processors; 6 neighbours; BlatAnt; 10 runs. Its variants are settings:
#   Local      --policy local
#   Neighbor   --set search.discovery=neighbours
#   SearchN    --set search.wait=Nms
#   NegoN      --set search.attempts=N
#   QueueN     --set sites.0.guests=N
name: magate
policy: magate
runs: 10

network:
  # Assumed: 100 ms for each hop of the overlay. The paper gives no delays, only that a search of
  # 100 ms finds nothing and one of 250 ms finds some.
  star: {bandwidth: 100Mbit/s, latency: 50ms}

coordinators: {count: each}
search:
  discovery: flooding
  overlay: blatant
  degree: 6
  wait: 500ms
  hops: 5 # assumed
  attempts: 1
balancing: {period: 10s} # assumed: the pause between attempts

sites:
  - name: gate
    count: 100
    queue: fcfs # assumed
    guests: 5
    resources:
      - {type: "choice(linux, windows, mac)", cores: "choice(64, 128)"}

workloads:
  - jobs: 100
    start: 1h # assumed: time for the overlay to form
    gap: exponential(432s) # assumed: Poisson arrivals
    cores: uniform(1, 5)
    type: choice(linux, windows, mac)
    runtime: uniform(500s, 1750s) # assumed: the mean, 1,125 s, is that of the author's later code
