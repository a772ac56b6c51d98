package main

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/portal"
)

func (m *member) serveWeb() (origin, key string) { return newNode(m, "web").webAddress() }

// webAddress returns the two parts of the address that market-grid web prints.
func (n *node) webAddress() (origin, key string) {
	n.t.Helper()
	address := regexp.MustCompile(`(http://127\.0\.0\.1:\d+)/#key=(\w+)\n`)
	eventually(n.t, "web prints its address", func() bool { return address.MatchString(n.said()) })
	parts := address.FindStringSubmatch(n.said())
	return parts[1], parts[2]
}

func TestGatewayServesOnlyWhoeverHasItsAddress(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	origin, key := g.serveWeb()
	check := func(method, path, host, secret string, want int) {
		t.Helper()
		request := requestWith(t, method, origin+path, secret)
		request.Host = host
		if status, body := send(t, &http.Transport{DisableKeepAlives: true}, request); status != want || strings.Contains(body, key) {
			t.Errorf("%s %s as %q gave %d, not %d: %s", method, path, host, status, want, body)
		}
	}
	check("GET", "/", "", "", http.StatusOK)
	check("GET", "/api/v1/accounts", "", key, http.StatusOK)
	check("GET", "/api/v1/accounts", "localhost:8080", key, http.StatusOK)
	check("GET", "/api/v1/accounts", "", "", http.StatusUnauthorized)
	check("GET", "/api/v1/accounts", "", key[1:], http.StatusUnauthorized)
	check("GET", "/api/v1/accounts", "other.example", key, http.StatusMisdirectedRequest)
	check("GET", "/api/v1/jobs/7", "", key, http.StatusNotFound)
	check("POST", "/api/v1/invitations", "", key, http.StatusMethodNotAllowed)
	g.stop(syscall.SIGTERM)
	check("GET", "/api/v1/accounts", "", key, http.StatusBadGateway)
}

func ask[T any](m *member, path string) (answer T) {
	m.t.Helper()
	if err := m.client().Call(m.t.Context(), http.MethodGet, path, nil, &answer); err != nil {
		m.t.Fatal(err)
	}
	return answer
}

func TestListsComeInPagesAndShowOnlyOnesOwn(t *testing.T) {
	t.Parallel()
	g := newGrid(t)
	ann, bob := g.addUser("ann"), g.addUser("bob")
	for client, i := ann.client(), 0; i < 30; i++ {
		if _, err := client.Submit(t.Context(), portal.Submission{Command: []string{"true"}, Array: &portal.Range{First: 10, Last: 49}}, nil); err != nil {
			t.Fatal(err)
		}
	}
	ann.run("cancel", "30")
	ann.run("cancel", "1.42")
	ann.await("1.42", portal.Cancelled)
	ann.try("wait", "30")

	for _, want := range []struct {
		who          *member
		query        string
		newest, rows int
		more         bool
	}{
		{ann, "", 30, 25, true}, {ann, "before=6", 5, 5, false}, {ann, "open=1", 29, 25, true},
		{bob, "all=1", 0, 0, false}, {g.member, "", 0, 0, false}, {g.member, "all=1", 30, 25, true},
	} {
		page := ask[web.JobPage](want.who, "/job-page?"+want.query)
		if len(page.Jobs) != want.rows || page.More != want.more || want.rows > 0 && page.Jobs[0].ID != strconv.Itoa(want.newest) {
			t.Errorf("%s with %q got %+v", want.who.name, want.query, page)
		}
	}
	for query, want := range map[string][2]int{"": {10, 25}, "from=35": {35, 15}, "state=cancelled": {42, 1}} {
		if page := ask[web.TaskPage](ann, "/jobs/1/task-page?"+query); len(page.Tasks) != want[1] || page.Tasks[0].Number != want[0] {
			t.Errorf("%q gave %+v", query, page)
		}
	}
	for _, path := range []string{"/jobs/1/task-page", "/jobs/1.10/results", "/jobs/1.10/results/stdout", "/jobs/1.10/results/file?name=x"} {
		if status, body := g.visit(wire.Prefix+path, bob.login().Secret); status != http.StatusNotFound || !strings.Contains(body, "no job 1") {
			t.Errorf("another user's %s gave %d: %s", path, status, body)
		}
	}
}
