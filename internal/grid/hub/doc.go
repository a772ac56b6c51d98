// Package hub is the centre of a live grid: its broker, coordinator and searcher, the store that
// outlasts them, and the portal through which users and workers reach them.
//
// A job passes through these files in this order:
//
//	routes.go, portal.go   its user's call is authorised
//	submit.go              it is stored, and its tasks join the backlog and go to the broker
//	agents.go, tasks.go    the coordinator awards a task, and the deal is stored
//	links.go               only then is the award relayed to the worker
//	orders.go              the worker fetches the order and inputs, and uploads large results
//	gate.go                its report of the end is checked, and reaches the broker
//	agents.go, tasks.go    the end is stored with the charge
//	jobs.go, results.go    its user reads of it from the store
//
// Trade with other hubs starts in peers.go.
package hub
