// Package portal is the Go client of a hub's HTTP API, and defines the values that the API carries.
//
// A [Login] comes from redeeming an invitation with [Join], or from the file that `market-grid join`
// saved. With it, [NewClient] gives a [Client] that submits jobs and follows them.
//
// A call that the hub refuses returns an [*Error], which matches one of [ErrNotFound] and its like.
package portal
