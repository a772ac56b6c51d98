// Package draw turns workloads, generated or from traces, into the jobs of one run.
//
// Every random quantity of every site has a stream of its own, so changing one of them, or adding a
// site, leaves all other draws as they were.
package draw
