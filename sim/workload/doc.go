// Package workload describes the jobs of a simulation. A [Workload] either replays a [Trace], or
// generates jobs from a [Task] whose every number is a [Quantity].
//
// Every random quantity of every site has a stream of its own, so changing one of them, or adding a
// site, leaves all other draws as they were.
package workload
