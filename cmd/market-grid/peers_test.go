package main

import (
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/gridmarket-go/gridmarket/portal"
)

// cable carries connections to a hub, and can be cut.
type cable struct {
	address string
	mu      sync.Mutex
	isCut   bool
	conns   []net.Conn
}

func newCable(t *testing.T, to string) *cable {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	c := &cable{address: listener.Addr().String()}
	t.Cleanup(func() { listener.Close(); c.cut(true) })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			c.carry(near, to)
		}
	}()
	return c
}

func (c *cable) carry(near net.Conn, to string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isCut {
		near.Close()
		return
	}
	far, err := net.Dial("tcp", to)
	if err != nil {
		near.Close()
		return
	}
	c.conns = append(c.conns, near, far)
	go func() { _, _ = io.Copy(near, far); near.Close() }()
	go func() { _, _ = io.Copy(far, near); far.Close() }()
}

func (c *cable) cut(isCut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		conn.Close()
	}
	c.isCut, c.conns = isCut, nil
}

// lab is a hub with one worker of its own, which other hubs reach through a cable.
type lab struct {
	grid
	cable *cable
}

func newLab(t *testing.T, flags ...string) lab {
	t.Helper()
	address := freeAddress(t)
	c := newCable(t, address)
	return lab{newGrid(t, slices.Concat([]string{"--listen", address, "--advertise", c.address, "--lease", "4s"}, flags)...), c}
}

// newPair returns two hubs that know each other as "east" and "west".
func newPair(t *testing.T, eastFlags, westFlags []string) (east, west lab) {
	t.Helper()
	needIsolation(t)
	east, west = newLab(t, eastFlags...), newLab(t, westFlags...)
	west.run("join", east.run("invite", "hub", "west"), "--as", "east")
	east.awaitTrade(true)
	west.awaitTrade(true)
	return east, west
}

func (l lab) awaitTrade(want bool) {
	l.t.Helper()
	eventually(l.t, fmt.Sprint("trade is ", want), func() bool {
		peers := query[[]portal.Peer](l.member, "peers")
		return len(peers) == 1 && (peers[0].Trouble == "") == want
	})
}

func (l lab) tasksAt(job, hub string, state portal.State) (count int) {
	l.t.Helper()
	for _, task := range query[[]portal.Task](l.member, "jobs", job) {
		if task.State == state && strings.HasPrefix(task.Node, hub+"/") {
			count++
		}
	}
	return count
}

func awaitAgreement(t *testing.T, east, west lab, charges int) {
	t.Helper()
	eventually(t, "the ledgers agree", func() bool {
		owed, due := east.account("west"), west.account("east")
		return owed.Charges == charges && due.Charges == charges && owed.Balance == -due.Balance && owed.Earned == due.Spent && owed.Earned > 0
	})
}

func TestOverloadedHubPassesJobsToItsPeerAlsoAcrossACut(t *testing.T) {
	t.Parallel()
	east, west := newPair(t, []string{"--cores", "1"}, []string{"--cores", "3"})
	east.write("data", "input")
	id := east.run("submit", "--array", "1-60", "--", "sh", "-c", `sleep 0.4; echo $GRIDMARKET_TASK; (cat "$0"; head -c 30000 /dev/zero) > out`, "data")
	eventually(t, "tasks end at the peer", func() bool { return east.tasksAt(id, "west", portal.Done) > 2 })
	east.cable.cut(true)
	west.cable.cut(true)
	east.awaitTrade(false)
	west.run("submit", "--wait", "--cores", "3", "true") // for which its guests must make way
	before := east.tasksAt(id, "west", portal.Done)
	east.cable.cut(false)
	west.cable.cut(false)
	east.run("wait", id)
	abroad := east.tasksAt(id, "west", portal.Done)
	if abroad <= before {
		t.Errorf("none of the tasks ended at the peer after the cut; %d did before", before)
	}
	east.run("fetch", id)
	for i, line := range strings.Split(east.run("logs", id), "\n") {
		if out := east.read(fmt.Sprintf("1/%d/out", i+1)); line != fmt.Sprint(i+1) || len(out) != 30005 || !strings.HasPrefix(out, "input") {
			t.Fatalf("task %d printed %q and left %d bytes", i+1, line, len(out))
		}
	}
	awaitAgreement(t, east, west, abroad)
	for _, l := range []lab{east, west} {
		l.stop(syscall.SIGKILL)
		l.start()
		l.awaitUp()
	}
	awaitAgreement(t, east, west, abroad)
	if user := east.account(east.login().Name); user.Charges != 60 || len(query[[]portal.Task](west.member, "jobs", "--all")) != 1 {
		t.Errorf("the user's account is %+v, or the peer lists its guests", user)
	}
}

func TestJobsComeHomeWhenThePeerFails(t *testing.T) {
	t.Parallel()
	gate := newGate(t)
	east, west := newPair(t, append(gate.share(), "--cores", "1"), append(gate.share(), "--cores", "1"))
	blocker := east.shell(gate.wait())
	east.await(blocker, portal.Running)
	id := east.shell("echo here; "+gate.wait(), "--array", "1-10", "--retries", "0")
	var guest string
	eventually(t, "one task runs at the peer and others wait there", func() bool {
		tasks := query[[]portal.Task](east.member, "jobs", id)
		if i := slices.IndexFunc(tasks, func(t portal.Task) bool { return t.State == portal.Running }); i >= 0 {
			guest = fmt.Sprintf("%s.%d", id, tasks[i].Number)
		}
		return guest != "" && slices.ContainsFunc(tasks, func(t portal.Task) bool { return strings.Contains(t.Reason, "hub west") })
	})
	east.awaitOutput(guest, "here")
	west.stop(syscall.SIGKILL)
	gate.open(t)
	// Only the one that ran there had a retry to use up.
	east.fails(1, "9 done, 1 failed", "wait", id)
	if task := east.task(guest); task.State != portal.Failed || east.account("west").Charges != 0 {
		t.Errorf("the guest ended as %+v", task)
	}
}

func TestGuestOutlastsARestartOfEitherHubAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	gate := newGate(t)
	east, west := newPair(t, []string{"--lease", "8s"}, []string{"--lease", "8s"})
	west.addWorker("gpu", append(gate.share(), "--gpus", "2", "--cores", "2")...)
	kept, cancelled := east.shell("echo $$; "+gate.wait(), "--gpus", "1", "--retries", "0"), east.shell("echo $$; sleep 600", "--gpus", "1")
	east.awaitOutputLine(kept)
	pid := east.awaitOutputLine(cancelled)
	for _, l := range []lab{east, west} {
		l.stop(syscall.SIGKILL)
		l.start()
		l.awaitUp()
	}
	east.run("cancel", cancelled)
	awaitEnd(t, pid)
	gate.open(t)
	if task := east.await(kept, portal.Done); task.Node != "west/gpu" || task.Attempts != 1 {
		t.Errorf("it ended as %+v", task)
	}
}

func TestOwnersRulesHoldForAPeersUsers(t *testing.T) {
	t.Parallel()
	east, west := newPair(t, nil, nil)
	ann, bob, shared := east.addUser("ann"), east.addUser("bob"), t.TempDir()
	west.addWorker("desk", "--only-users", "bob,east/ann", "--share", shared)
	namesake, reader := bob.run("submit", "true"), ann.run("submit", "ls", shared)
	ann.run("submit", "--wait", "true")
	ann.run("submit", "--wait", "true")
	if a, b := bob.task(namesake), ann.task(reader); a.Attempts+b.Attempts != 0 {
		t.Errorf("a namesake's job or one that needs a shared path went abroad: %+v, %+v", a, b)
	}
	west.fails(2, "itself", "join", west.run("invite", "hub", "self"))
	west.fails(1, "peer already", "join", east.run("invite", "hub", "again"))
	pid := ann.awaitOutputLine(ann.shell("echo $$; sleep 600"))
	west.run("revoke", "east")
	east.awaitTrade(false)
	awaitEnd(t, pid)
}
