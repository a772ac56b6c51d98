package main

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/grid/slurm/slurmtest"
	"github.com/gridmarket-go/gridmarket/internal/grid/wire"
	"github.com/gridmarket-go/gridmarket/portal"
)

// readers follow the pages that show how to use a grid.
var readers = map[string]func(*testing.T, *page){
	"README.md": followREADME, "grid.md": followGrid, "slurm.md": followSlurm, "hubs.md": followHubs,
	"web.md": followWeb, "monitoring.md": followMonitoring, "replay.md": followReplay, "api.md": followAPI,
}

// notRun says why no reader types the commands that start thus.
var notRun = map[string]string{
	"market-sim ":              ".ci/docs runs it",
	"tsc ":                     ".ci/run runs it",
	"go run ./cmd/market-sim ": ".ci/docs runs it",
	"go test ":                 ".ci/run runs all tests",

	"useradd ":             "it changes the machine's accounts",
	"install -d -o ":       "it needs that account",
	"cp examples/systemd/": "it writes to /etc",
	"systemctl ":           "it needs systemd; the unit's ExecStart is run instead",
}

func TestCommandsThatTheDocsShowWork(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("../../docs/*.md")
	followed := 0
	for _, path := range append(paths, "../../README.md") {
		follow := readers[filepath.Base(path)]
		if follow != nil {
			followed++
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			p := readPage(t, path)
			if follow != nil {
				t.Parallel()
				needIsolation(t)
				follow(t, p)
			}
			for _, command := range p.commands {
				if !excused(command) && (follow != nil || strings.Contains(command, "market-grid ")) {
					t.Errorf("no reader types this, and notRun does not say why:\n%s", command)
				}
			}
		})
	}
	if followed != len(readers) {
		t.Errorf("only %d of the readers' %d pages exist", followed, len(readers))
	}
}

func excused(command string) bool {
	for start := range notRun {
		if strings.HasPrefix(command, start) {
			return true
		}
	}
	return false
}

const (
	hubIsUp   = "the hub is up"
	offers    = " offers "
	aToken    = `^gm1_\S+$`
	fitScript = `import sys; print("fitted"); print(sys.prefix, *(open(name).read() for name in sys.argv[1:]), file=open("fit.txt", "w"))`
)

func followFirstJob(t *testing.T, p *page) *member {
	t.Helper()
	needPrograms(t, "python3")
	owner := newMember(t, "owner")
	owner.write("fit.py", fitScript)
	p.leave(owner, "market-grid up", hubIsUp, steady...)
	p.run(owner, "submit --wait", "^fitted$")
	return owner
}

func followREADME(t *testing.T, p *page) {
	owner := followFirstJob(t, p)
	p.fill("TOKEN", p.run(owner, "invite worker", aToken))
	p.leave(newMember(t, "desk7"), "join TOKEN", offers)
}

func followGrid(t *testing.T, p *page) {
	first := followFirstJob(t, p)
	p.run(first, "fetch", "^1$")
	first.read("1/0/fit.txt")

	owner, ann := newMember(t, "owner"), newMember(t, "ann")
	p.leave(owner, "up --listen", hubIsUp)
	worker, user := p.run(owner, "invite worker", aToken), p.run(owner, "invite user", aToken)
	nfs := filepath.Dir(filepath.Dir(newMember(t, "nfs").write("data/run7.h5", "seven")))
	env := nfs + "/conda/envs/fit"
	ann.atShell().run("-ec", "mkdir "+nfs+"/results; python3 -m venv --without-pip "+env)
	p.fill("/nfs", nfs, "conda activate fit", ". "+env+"/bin/activate", "TOKEN", owner.run("invite", "worker", "sharing"))
	p.leave(newMember(t, "sharing"), "join TOKEN --share", offers, steady...)
	p.fill("TOKEN", worker)
	p.leave(newMember(t, "desk7"), "join TOKEN", offers)
	p.fill("TOKEN", user)
	p.run(ann, "join TOKEN", "^$")
	p.run(owner, "nodes", "desk7")

	ann.write("fit.py", fitScript)
	id := p.run(ann, "conda activate", `^\d+$`)
	ann.run("wait", id)
	if ann.run("fetch", id); ann.read(id+"/0/fit.txt") != env+" seven\n" {
		t.Errorf("the job wrote %q", ann.read(id+"/0/fit.txt"))
	}
}

func followSlurm(t *testing.T, p *page) {
	cluster, g, login := slurmtest.Start(t), newGrid(t), newMember(t, "login")
	login.env = []string{cluster.Env}
	p.fill("/var/tmp", t.TempDir(), "--slurm batch", "--slurm "+slurmtest.Partition, "TOKEN", g.run("invite", "worker", "cluster"))
	p.leave(login, "--slurm batch", offers, "--slurm-poll", "300ms")
	if printed := g.addUser("ann").run("submit", "--wait", "echo", "hi"); printed != "hi" {
		t.Errorf("the job printed %q", printed)
	}
}

func followHubs(t *testing.T, p *page) {
	chemistry, physics := newGrid(t, "--lease", "8s"), newGrid(t, "--lease", "8s")
	p.fill("TOKEN", p.run(chemistry.member, "invite hub", aToken))
	p.run(physics.member, "join TOKEN", "^$")
	p.run(physics.member, "peers", "chemistry")

	urls, _ := startCluster(t)
	for i, name := range []string{"n1", "n2", "n3"} {
		_, address, _ := strings.Cut(urls[i], "@")
		p.fill(name+":4222", address)
	}
	owner := newMember(t, "owner")
	p.leave(owner, "up --nats", hubIsUp, "--cores", "0")
	grid{&node{member: owner}}.addWorker("desk7")
	owner.run("submit", "--wait", "true")
}

func followWeb(t *testing.T, p *page) {
	origin, key := p.leave(newGrid(t).member, "market-grid web", "#key=").webAddress()
	if status, body := send(t, &http.Transport{DisableKeepAlives: true}, requestWith(t, "GET", origin+wire.Prefix+"/jobs", key)); status != http.StatusOK {
		t.Errorf("the page's call gave %d: %s", status, body)
	}
}

func followMonitoring(t *testing.T, p *page) {
	needPrograms(t, "curl", "jq")
	root, address := newMember(t, "root"), freeAddress(t)
	// The accounts do not exist, so their commands run as the test's own.
	p.fill("sudo -u gridmarket-hub ", "", "sudo -u gridmarket-worker ", "", "/usr/local/bin/", "", "/var/lib", root.cwd, "/etc/prometheus", root.cwd,
		"0.0.0.0:7428", address, "HUB:7428", address)
	startUnit := func(name, ready string) {
		unit, err := os.ReadFile("../../examples/systemd/" + name + ".service")
		if err != nil {
			t.Fatal(err)
		}
		p.commands = append(p.commands, string(regexp.MustCompile(`ExecStart=(.*)`).FindSubmatch(unit)[1]))
		p.leave(root, "/usr/local/bin/", ready)
	}
	startUnit("gridmarket-hub", hubIsUp)
	p.fill("TOKEN", p.run(root, "invite worker", aToken))
	p.leave(root, "join TOKEN", offers).stop(syscall.SIGINT)
	startUnit("gridmarket-worker", "desk7 offers 4 cores")

	owner := &member{t: t, dir: filepath.Join(root.cwd, "gridmarket-hub"), cwd: root.cwd, env: []string{"no_proxy=*"}}
	p.fill("$PIN", owner.login().Pin)
	p.run(owner, "/healthz", "^ok$")
	p.run(owner, "invite user prometheus", "^$")
	p.run(owner, "jq ", "^$")
	scraper := owner.login()
	scraper.Secret = strings.TrimSpace(owner.read("gridmarket.secret"))
	if who, err := portal.NewClient(scraper).Identity(t.Context()); who.Name != "prometheus" {
		t.Errorf("the secret is that of %q: %v", who.Name, err)
	}
}

func followReplay(t *testing.T, p *page) {
	g := newGrid(t, "--cores", "1")
	g.run("submit", "--wait", "true")
	p.run(g.member, "market-grid export", "scenario.yaml")
}

func followAPI(t *testing.T, p *page) {
	needPrograms(t, "curl")
	g := newGrid(t, "--cores", "1")
	login := g.login()
	g.env = []string{"PIN=" + login.Pin, "SECRET=" + login.Secret, "ADDRESS=" + login.Addresses[0], "no_proxy=*"}
	p.run(g.member, "/api/v1/jobs", `"id":"1"`)
	g.run("wait", "1")
	if lines := strings.Fields(g.run("logs", "1")); len(lines) != 3 {
		t.Errorf("the three tasks printed %q", lines)
	}
}
