package hub

// The calls by which people and programs watch the grid.

import (
	"net/http"

	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/portal"
)

func (h *Hub) routeOverview(mux *http.ServeMux) {
	owner, users := []portal.Role{portal.Owner}, []portal.Role{portal.Owner, portal.User}
	get := func(path string, roles []portal.Role, serve func(*call) error) {
		mux.Handle("GET "+wire.Prefix+path, h.guard(roles, serve))
	}
	get("/login", users, answer(func(c *call) (portal.Identity, error) {
		return portal.Identity{Name: c.login.Name, Role: c.login.Role}, nil
	}))
	get("/market", users, answer(h.listSamples))
	get("/job-page", users, answer(h.jobPage))
	get("/jobs/{ref}/task-page", users, answer(h.taskPage))
	get("/jobs/{ref}/results", users, answer(h.listResults))
	get("/jobs/{ref}/results/{part}", users, h.sendResult)
	get("/history", owner, h.sendHistory)

	metrics := h.metricsHandler()
	mux.Handle("GET /metrics", h.guard(users, func(c *call) error {
		metrics.ServeHTTP(c.response, c.Request)
		return nil
	}))
	h.health.probes.Interval = probePeriod
	mux.HandleFunc("GET /healthz", h.checkHealth)
	web.AddPage(mux)
}
