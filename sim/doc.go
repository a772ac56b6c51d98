// Package sim hosts the agents in virtual time: a [Scenario] goes in, and results come out.
// The same scenario and seed always give the same results.
//
// Start from [NewScenario], and give it sites and workloads. Then:
//
//   - [Run] simulates one policy once, and tells what became of each job.
//   - [Compare] runs several policies on the same random jobs, with paired intervals.
//   - [Explain] tells why one job ran where and when it did.
//   - [Deviate] measures what a site could gain by gaming the market.
//   - [Observe] and an [Estimator] do the work of Compare piece by piece, for large sweeps.
//
// None of them changes the scenario, so they can share one. A wrong setting gives an error that matches
// [ErrInvalid], and a strategy or policy that fails one that matches [market.ErrFaultyPart].
package sim
