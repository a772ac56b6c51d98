package portal

import (
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Role says what a login may do.
type Role string

// The roles. The Owner is the user who started the hub, and alone invites, grants and revokes.
const (
	Owner  Role = "owner"
	User   Role = "user"
	Worker Role = "worker"
	Hub    Role = "hub"
)

// Identity says whose a login is.
type Identity struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
}

// NodeState says whether a worker takes jobs.
type NodeState string

// The states of a worker. It takes jobs only while it is Online, and is Drained once Draining has left it none.
const (
	Online   NodeState = "online"
	Paused   NodeState = "paused"
	Draining NodeState = "draining"
	Drained  NodeState = "drained"
	Offline  NodeState = "offline"
)

// Node is a worker as the hub last heard of it.
type Node struct {
	Name  string    `json:"name"`
	State NodeState `json:"state"`
	// Reason says why it is paused.
	Reason string `json:"reason,omitempty"`
	// Seen is when it last reported.
	Seen time.Time `json:"seen,omitzero"`

	// What its owner offers. Price is in credits per core-hour.
	Cores  int      `json:"cores"`
	Memory int64    `json:"memory"`
	GPUs   int      `json:"gpus"`
	Price  float64  `json:"price"`
	Hours  string   `json:"hours,omitempty"`
	Shares []string `json:"shares,omitempty"`
	// Users, unless empty, are the only ones whose jobs it runs.
	Users []string `json:"users,omitempty"`
	// Isolated says that it keeps jobs from its own files and from each other.
	Isolated bool `json:"isolated"`

	// UsedCores are taken by Jobs. Load is the cores that the whole machine keeps busy.
	UsedCores  int     `json:"used_cores"`
	Jobs       int     `json:"jobs"`
	Load       float64 `json:"load"`
	FreeMemory int64   `json:"free_memory"`
	FreeDisk   int64   `json:"free_disk"`

	// Slurm is nil for a worker that runs jobs on its own machine.
	Slurm *Partition `json:"slurm,omitempty"`
}

// Partition is the part of a Slurm cluster that a worker submits to.
type Partition struct {
	Name string `json:"name"`
	// FreeCores are those that no user's job has or waits for. Waiting counts the worker's jobs that are yet to get theirs.
	FreeCores int `json:"free_cores"`
	Waiting   int `json:"waiting"`
	// Limits are those on one job.
	Limits *market.Cluster `json:"limits"`
}

// Account is the money of a user or a worker, or what is owed to another hub, in credits.
type Account struct {
	Name    string  `json:"name"`
	Role    Role    `json:"role"`
	Granted float64 `json:"granted"`
	Spent   float64 `json:"spent"`
	Earned  float64 `json:"earned"`
	Balance float64 `json:"balance"`
	// Charges counts the payments that it has made or received.
	Charges int `json:"charges"`
}

// Grant adds credits to a user's funds.
type Grant struct {
	Name   string  `json:"name"`
	Amount float64 `json:"amount"`
}

// Invitation lets one user, worker or hub join.
type Invitation struct {
	Role Role   `json:"role"`
	Name string `json:"name"`
	// Seconds is how long it lasts. Zero means a day.
	Seconds float64 `json:"seconds,omitempty"`
	// The hub fills in the rest. Local says that the hub can be reached only from its own machine.
	Token   string    `json:"token,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	Local   bool      `json:"local,omitempty"`
}

// Peering has a hub redeem another's invitation.
type Peering struct {
	Token string `json:"token"`
	// Name is what the other hub is called here. By default it is made from that hub's key.
	Name string `json:"name,omitempty"`
}

// Peer is another hub, with which this one exchanges waiting jobs.
type Peer struct {
	Name string `json:"name"`
	// Trouble says why there is no trade with it at present.
	Trouble string `json:"trouble,omitempty"`
	// Running counts this hub's tasks that run there. Balance is what this hub owes it, in credits.
	Running int     `json:"running"`
	Balance float64 `json:"balance"`
}
