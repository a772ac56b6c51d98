package main

import (
	"math"
	"net/http"
	"testing"
)

func TestHealthCheckFailsWhileTheStoreCannotBeWritten(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	answers := func(status int, body string) func() bool {
		return func() bool {
			gotStatus, gotBody := g.visit("/healthz", "")
			return gotStatus == status && gotBody == body
		}
	}
	eventually(t, "the hub is healthy", answers(http.StatusOK, "ok\n"))
	g.limitFiles(0)
	eventually(t, "the idle hub notices its disk", answers(http.StatusServiceUnavailable, "failing\n"))
	g.limitFiles(math.MaxUint64)
	eventually(t, "the hub is healthy again", answers(http.StatusOK, "ok\n"))
}
