# As many kinds of arithmetic as one small scenario can hold.
network:
  star: {bandwidth: 1Gbit/s, latency: 10ms}
market: {fair_turns: 2h, period: 10m}
sites:
  - name: learning
    count: 3
    bidding: zip
    asking: zip
    resources:
      - {cores: 32, speed: "uniform(0.5, 2)", cost: "lognormal(0.2, 0.5)"}
  - name: guessing
    count: 3
    bidding: zi-c
    asking: utilisation(0.5)
    resources:
      - {cores: 32, speed: "uniform(0.5, 2)", cost: "lognormal(0.2, 0.5)"}
workloads:
  - {name: modelled, model: lublin-feitelson, jobs: 60, users: 3, value: "lognormal(2, 1)", patience: 6h}
  - name: drawn
    jobs: 300
    gap: exponential(3m)
    runtime: lognormal(10m, 1)
    cores: choice(1, 2, 8)
    input: lognormal(100MB, 1)
    value: uniform(1, 5)
    patience: 1h
