# The architecture of Alkayal and Essa's desktop grid: managers (here, coordinators) that give each job
# to their least loaded node, and pass waiting jobs to a peer when they are more than 85% loaded.
# To see what that is worth, turn it off with --set balancing.threshold=1e9.
#
# Only the policy and the threshold are from the paper. All sizes and times are assumed.
name: desktop-grid
policy: least-loaded
runs: 10

network:
  star: {bandwidth: 100Mbit/s, latency: 1ms}
coordinators: {count: 2}
balancing: {threshold: 85%}

sites:
  - {name: busy, count: 5, resources: [{cores: 2}]}
  - {name: quiet, count: 5, resources: [{cores: 2}]}

workloads:
  - {at: busy-1, jobs: 1000, gap: exponential(25s), runtime: exponential(5m)}
  - {at: quiet-1, jobs: 200, gap: exponential(125s), runtime: exponential(5m)}
