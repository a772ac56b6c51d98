// Package agents holds the four actors that run the market: a [Broker] acts for a site's users,
// a [Manager] for its owners, a [Coordinator] awards contracts, and its [Searcher] finds sellers.
//
// They run unchanged in virtual and in wall-clock time, because they take the clock, alarms and ids
// from a [Host] and learn everything else from messages. What a coordinator decides is composed
// from the parts of a [Policy].
package agents
