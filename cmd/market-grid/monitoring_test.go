package main

import (
	"crypto/tls"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/portal"
)

// visit gets a path from the hub with a secret, which may be empty.
func (g grid) visit(path, secret string) (status int, body string) {
	g.t.Helper()
	trusting := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	return send(g.t, trusting, requestWith(g.t, http.MethodGet, "https://"+g.login().Addresses[0]+path, secret))
}

func requestWith(t *testing.T, method, url, secret string) *http.Request {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	if secret != "" {
		request.Header.Set("Authorization", "Bearer "+secret)
	}
	return request
}

func send(t *testing.T, transport *http.Transport, request *http.Request) (status int, body string) {
	t.Helper()
	response, err := transport.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

func TestMetricsNeedALoginAndShowTheMarket(t *testing.T) {
	t.Parallel()
	g, gate := newGrid(t), newGate(t)
	ann := g.addUser("ann")
	g.addWorker("desk", append(gate.share(), "--cores", "3", "--price", "2")...)
	ann.run("submit", "--wait", "true")
	ann.await(ann.shell(gate.wait(), "--cores", "2"), portal.Running)
	ann.shell("true", "--cores", "4", "--array", "1-5")

	if status, body := g.visit("/metrics", ""); status != http.StatusUnauthorized || strings.Contains(body, "gridmarket_") {
		t.Errorf("a stranger got %d: %s", status, body)
	}
	_, body := g.visit("/metrics", ann.login().Secret)
	for _, line := range []string{
		"tasks_waiting 5", "tasks_running 1", "supply_cores 1", "demand_cores 20", "used_cores 2", "price_credits 2", "tasks_charged_total 1",
		"store_writable 1", `workers{state="online"} 1`, `workers{state="offline"} 0`, `worker_used_cores{worker="desk"} 2`,
	} {
		if !strings.Contains(body, "\ngridmarket_"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	eventually(t, "a sample shows the demand", func() bool {
		_, samples := g.visit(wire.Prefix+"/market", ann.login().Secret)
		return strings.Contains(samples, `"supply":1,"demand":20,"used":2,"waiting":5,"running":1,"price":2,"ask":2`)
	})
	gate.open(t)
}
