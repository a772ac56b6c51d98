# The first experiment of Aguilar and Sumoza, "A Multiagent Grid Metascheduler", section 4:
# the eight universities and institutes of REACCIUN2, Venezuela's academic network.
#
# From the paper: the eight sites, each with a broker and a manager and one link to the WAN; one
# coordinator; 6 resource types; 100 tasks a site, with exponential gaps of mean 10; random types
# and prices; 30 runs. Every other value is marked as assumed.
name: reacciun2
runs: 30

network:
  # Assumed: a star on Caracas. The paper gives no bandwidths or latencies. Each latency is
  # 1 ms for the campus switch plus 5 µs a km of great-circle distance.
  links:
    - {from: ULA, to: Caracas, bandwidth: 34Mbit/s, latency: 3.58ms}
    - {from: UCV, to: Caracas, bandwidth: 34Mbit/s, latency: 1ms}
    - {from: UC, to: Caracas, bandwidth: 34Mbit/s, latency: 1.64ms}
    - {from: USB, to: Caracas, bandwidth: 34Mbit/s, latency: 1.03ms}
    - {from: IVIC, to: Caracas, bandwidth: 34Mbit/s, latency: 1.07ms}
    - {from: UPEL, to: Caracas, bandwidth: 34Mbit/s, latency: 1ms}
    - {from: UDO, to: Caracas, bandwidth: 34Mbit/s, latency: 2.48ms}
    - {from: UCLA, to: Caracas, bandwidth: 34Mbit/s, latency: 2.38ms}
  message_size: 1kB # assumed

coordinators:
  processing: 10ms # assumed; it lives at the first site, ULA, which is assumed too

# Assumed: three types a site, so that every type has four sellers in every run; 4 cores of each;
# and the range of the costs, which the paper says are uniform.
sites:
  - name: ULA
    resources:
      - {type: t1, <<: &pool {cores: 4, cost: "uniform(1, 10)"}}
      - {type: t2, <<: *pool}
      - {type: t3, <<: *pool}
  - {name: UCV, resources: [{type: t4, <<: *pool}, {type: t5, <<: *pool}, {type: t6, <<: *pool}]}
  - {name: UC, resources: [{type: t1, <<: *pool}, {type: t2, <<: *pool}, {type: t4, <<: *pool}]}
  - {name: USB, resources: [{type: t3, <<: *pool}, {type: t5, <<: *pool}, {type: t6, <<: *pool}]}
  - {name: IVIC, resources: [{type: t1, <<: *pool}, {type: t3, <<: *pool}, {type: t5, <<: *pool}]}
  - {name: UPEL, resources: [{type: t2, <<: *pool}, {type: t4, <<: *pool}, {type: t6, <<: *pool}]}
  - {name: UDO, resources: [{type: t1, <<: *pool}, {type: t4, <<: *pool}, {type: t5, <<: *pool}]}
  - {name: UCLA, resources: [{type: t2, <<: *pool}, {type: t3, <<: *pool}, {type: t6, <<: *pool}]}

workloads:
  - jobs: 100
    gap: exponential(10s) # the paper says "10 time units"; seconds are assumed
    type: choice(t1, t2, t3, t4, t5, t6)
    # Assumed: the paper stops at the award and runs no task. This mean offers the grid as much
    # work as it can do, so that both tenders and auctions occur.
    runtime: exponential(2m)
    value: uniform(10, 50) # assumed range; every task can afford every resource
