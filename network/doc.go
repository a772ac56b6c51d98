// Package network models a wide-area network: named nodes, full-duplex links, routes of least
// latency, and messages that queue on every link that they cross.
package network
