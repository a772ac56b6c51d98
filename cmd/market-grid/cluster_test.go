package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/gridmarket-go/gridmarket/internal/grid/link"
	"github.com/gridmarket-go/gridmarket/portal"
)

// natsServer is the real server as a process of its own, with the configuration file that it is given.
func natsServer() {
	options, err := server.ProcessConfigFile(os.Args[1])
	if err != nil {
		panic(err)
	}
	s, err := server.NewServer(options)
	if err != nil {
		panic(err)
	}
	s.Start()
	s.WaitForShutdown()
}

// startCluster runs three servers with the account that the manual shows.
func startCluster(t *testing.T) (urls []string, servers []*exec.Cmd) {
	t.Helper()
	manual, err := os.ReadFile("../../docs/hubs.md")
	if err != nil {
		t.Fatal(err)
	}
	account := regexp.MustCompile("(?s)```\n(authorization.*?)```").FindSubmatch(manual)[1]
	routes, files := []string{freeAddress(t), freeAddress(t), freeAddress(t)}, newMember(t, "nats")
	for i, route := range routes {
		address := freeAddress(t)
		config := fmt.Sprintf("listen: %q\ncluster { name: lab, listen: %q, routes: [\"nats://%s\"] }\n%s", address, route, strings.Join(routes, `", "nats://`), account)
		process := exec.Command("nats-server", files.write(fmt.Sprint(i, ".conf"), config))
		if err := process.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = process.Process.Kill(), process.Wait() })
		urls, servers = append(urls, "nats://grid:secret@"+address), append(servers, process)
	}
	for _, url := range urls {
		eventually(t, "the servers know each other", func() bool {
			conn, err := nats.Connect(url)
			if err != nil {
				return false
			}
			defer conn.Close()
			return len(conn.Servers()) == 3
		})
	}
	return urls, servers
}

func TestKillingANATSServerLosesNoJob(t *testing.T) {
	t.Parallel()
	urls, servers := startCluster(t)
	// All nodes start on the first server, and know the others only from it.
	g, gate := newGrid(t, "--nats", urls[0], "--lease", "8s"), newGate(t)
	g.addWorker("a", append(gate.share(), "--cores", "2")...)
	g.addWorker("b", append(gate.share(), "--cores", "2")...)
	id := g.shell("[ $GRIDMARKET_TASK -lt 10 ] || "+gate.wait()+"; sleep 0.02; echo $GRIDMARKET_TASK", "--array", "1-200", "--retries", "0")
	g.await(id+".13", portal.Running)
	gate.open(t)
	time.Sleep(200 * time.Millisecond) // so that tasks are starting and ending, which takes them over a second
	_, _ = servers[0].Process.Kill(), servers[0].Wait()
	g.run("wait", id)
	if lines := strings.Split(g.run("logs", id), "\n"); len(lines) != 200 || g.account(g.login().Name).Charges != 200 {
		t.Errorf("%d tasks printed their line", len(lines))
	}
	g.awaitOutput(g.shell("echo live; sleep 600"), "live")
}

func TestOthersOnAClusterCanNeitherReadNorForge(t *testing.T) {
	t.Parallel()
	urls, _ := startCluster(t)
	g := newGrid(t, "--nats", strings.Join(urls, ","))
	other, err := nats.Connect(urls[1])
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	var seen atomic.Pointer[nats.Msg]
	var readable atomic.Bool
	_, _ = other.Subscribe("gridmarket.*.to._hub.from.desk", func(m *nats.Msg) {
		seen.CompareAndSwap(nil, m)
		readable.CompareAndSwap(false, bytes.Contains(m.Data, []byte("sender")))
	})
	g.addWorker("desk")
	g.run("submit", "--wait", "true")
	eventually(t, "a message has been seen", func() bool { return seen.Load() != nil })
	if readable.Load() {
		t.Error("messages can be read on the cluster")
	}

	// A member that has a key of its own speaks, rightly sealed, first under another's name and then under its own.
	rogue := g.newRogue("rogue")
	wide := g.run("submit", "--cores", "64", "true")
	forged, err := rogue.terms.Route(t.Context(), rogue.login).Open("desk", link.Endpoint{})
	if err != nil {
		t.Fatal(err)
	}
	defer forged.Close()
	rogue.advertise(forged, "desk", 64)
	rogue.advertise(rogue.conn, "rogue", 64)
	if task := g.await(wide, portal.Running); task.Node != "rogue" || query[portal.Receipt](g.member, "explain", wide).Deals[0].Supply != 65 {
		t.Errorf("the forged advert was believed: %+v", task)
	}
}
