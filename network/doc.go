// Package network models a wide-area network: named nodes, full-duplex links, routes of least
// latency, messages that queue on every link that they cross, and flows of data that share links.
//
// A flow first waits for its route's latency, using no bandwidth. It then shares each direction of
// each link by max-min fairness, weighted by 1/latency in seconds, or by 1 on a route with no
// latency. This is SimGrid's CM02 model without cross-traffic or a limit on the TCP window.
// Messages and flows do not affect each other.
package network
