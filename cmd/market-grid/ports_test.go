package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"testing"
)

// Ports come from below the range of outgoing connections, so that none takes that of a hub which is down.
var (
	firstPort  = 12_000 + rand.IntN(180)*100
	portsTaken atomic.Int32
)

func freeAddress(t *testing.T) string {
	t.Helper()
	for range 1000 {
		address := fmt.Sprintf("127.0.0.1:%d", firstPort+int(portsTaken.Add(1)))
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}
