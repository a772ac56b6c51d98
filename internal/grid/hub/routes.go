package hub

import (
	"net/http"
	"slices"

	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/portal"
)

// Which calls there are, and who may make them.

// invited stands, among the roles that may make a call, for the holder of an invitation.
const invited portal.Role = "invited"

func (h *Hub) routes() http.Handler {
	owner, users, workers := []portal.Role{portal.Owner}, []portal.Role{portal.Owner, portal.User}, []portal.Role{portal.Worker}
	peers := []portal.Role{portal.Hub}
	members, nodes := slices.Concat(users, workers), slices.Concat(workers, peers)
	mux := http.NewServeMux()
	route := func(method, path string, roles []portal.Role, serve func(*call) error) {
		mux.Handle(method+" "+wire.Prefix+path, h.guard(roles, serve))
	}

	route("POST", "/jobs", users, answer(h.submit))
	route("GET", "/jobs", users, answer(h.listJobs))
	route("GET", "/tasks", users, h.listTasks)
	route("GET", "/jobs/{ref}", users, answer(h.showJob))
	route("DELETE", "/jobs/{ref}", users, answer(h.removeJob))
	route("GET", "/jobs/{ref}/tasks", users, h.listTasksOfJob)
	route("GET", "/jobs/{ref}/receipt", users, answer(h.receipt))
	route("GET", "/jobs/{ref}/logs", users, h.sendLogs)
	route("GET", "/jobs/{ref}/files", users, h.sendFiles)
	route("POST", "/jobs/{ref}/cancel", users, answer(h.cancel))

	route("POST", "/join", []portal.Role{invited}, answer(h.join))
	route("GET", "/login", users, answer(showLogin))
	route("POST", "/invitations", owner, exchange(h.invite))
	route("DELETE", "/members/{name}", owner, answer(h.revoke))
	route("GET", "/accounts", members, answer(h.listAccounts))
	route("POST", "/grants", owner, exchange(h.grant))
	route("GET", "/nodes", members, answer(h.listWorkers))
	route("GET", "/history", owner, h.sendHistory)

	route("POST", "/worker/status", workers, exchange(h.hearStatus))
	route("GET", wire.LinkPath, nodes, h.carryMessages)
	route("GET", "/worker/tasks/{task}/{attempt}/order", nodes, h.hostingFor(answer(h.order)))
	route("GET", "/worker/tasks/{task}/{attempt}/inputs", nodes, h.hostingFor(h.sendInputs))
	route("PUT", "/worker/tasks/{task}/{attempt}/{part}", nodes, h.hostingFor(answer(h.receivePart)))

	route("GET", "/peers", members, answer(h.listPeers))
	route("POST", "/peers", owner, exchange(h.joinPeer))
	route("POST", "/peer/greeting", peers, exchange(h.hearGreeting))
	route("PUT", "/peer/deals/{task}", peers, exchange(h.acceptDeal))
	route("POST", "/peer/logs", peers, exchange(h.sendGuestLog))
	route("GET", "/peer/charges", peers, answer(h.sendCharges))

	web.AddPage(mux)
	route("GET", "/market", users, answer(h.listSamples))
	route("GET", "/job-page", users, answer(h.jobPage))
	route("GET", "/jobs/{ref}/task-page", users, answer(h.taskPage))
	route("GET", "/jobs/{ref}/results", users, answer(h.listResults))
	route("GET", "/jobs/{ref}/results/{part}", users, h.sendResult)

	mux.Handle("GET /metrics", h.guard(users, h.metricsSender()))
	mux.HandleFunc("GET /healthz", h.checkHealth)
	mux.Handle("/", h.guard(members, func(c *call) error {
		return refuse(http.StatusNotFound, "the API has no %s %s", c.Method, c.URL.Path)
	}))
	return mux
}
