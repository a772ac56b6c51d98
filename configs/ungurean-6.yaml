# Ungurean's experiment on 6 nodes: one of 2 processors and five of 4. The rest, and what is assumed,
# is as in ungurean.
name: ungurean-6
policy: migrate
runs: 30

network:
  star: {bandwidth: 100Mbit/s, latency: 1ms}
balancing: {period: 1m}

sites:
  - {name: small, queue: fcfs, resources: [{cores: 2}]}
  - {name: node, count: 5, queue: fcfs, resources: [{cores: 4}]}

workloads:
  - {at: node-1, jobs: 100, gap: 1s, runtime: "uniform(1m, 1h)", cores: "uniform(1, 4)", input: 10MB}
