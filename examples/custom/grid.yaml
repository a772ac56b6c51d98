load: 1.1
sites:
  - {name: lab, count: 3, resources: [{cores: 32, cost: 0.1}]}
  - {name: careful, bidding: thrifty, resources: [{cores: 32, cost: 0.1}]}
workloads:
  - jobs: 100
    gap: exponential(1m)
    runtime: uniform(1m, 1h)
    cores: choice(1, 4, 16)
    value: lognormal(2, 0.5)
