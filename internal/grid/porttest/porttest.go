// Package porttest gives tests ports for the servers that they start, stop and start again.
package porttest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"testing"
)

// Reserve returns a free TCP port of loopback. It lies below the range of outgoing connections, and
// its UDP namesake is held until the test ends, which keeps tests in other processes away from it.
func Reserve(tb testing.TB) int {
	tb.Helper()
	for range 1000 {
		port := 12_000 + rand.IntN(20_000)
		address := fmt.Sprint("127.0.0.1:", port)
		claim, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		tb.Cleanup(func() { claim.Close() })
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return port
		}
	}
	tb.Fatal("no port is free")
	return 0
}
