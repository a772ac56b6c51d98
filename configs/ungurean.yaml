# The experiment of Ungurean, "Job Scheduling Algorithm based on Dynamic Management of Resources
# Provided by Grid Computing Systems", on 3 nodes. ungurean-6 has the other 6. Compare its makespan:
#   market-sim compare ungurean --policies migrate,round-robin
#
# From the paper: 100 jobs; 3 nodes of 4 equal processors; first come, first served, in round robin.
name: ungurean
policy: migrate
runs: 30

network:
  star: {bandwidth: 100Mbit/s, latency: 1ms} # assumed: a local network
balancing: {period: 1m} # assumed

sites:
  - {name: node, count: 3, queue: fcfs, resources: [{cores: 4}]}

workloads:
  # Assumed: the paper says only that the jobs were drawn at random, with a time and a width each.
  - {at: node-1, jobs: 100, gap: 1s, runtime: "uniform(1m, 1h)", cores: "uniform(1, 4)", input: 10MB}
