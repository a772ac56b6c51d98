// Package sim hosts the agents in virtual time: a [Scenario] goes in, and results come out.
// [Run] simulates one policy once, and [Compare] several policies on the same random jobs.
// The same scenario and seed always give the same results.
package sim
