package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/gridmarket-go/gridmarket/portal"
)

const hostile = `<img src=x onerror="console.error('ran')"><script>console.error("ran")</script>&amp;`

func TestPageFromLoginToOutput(t *testing.T) {
	t.Parallel()
	downloads := t.TempDir()
	b, g, gate := newTab(t, downloads), newGrid(t), newGate(t)
	ann := g.addUser("ann")
	g.addWorker("desk", append(gate.share(), "--cores", "2")...)
	login, err := os.ReadFile(filepath.Join(ann.dir, "user.json"))
	if err != nil {
		t.Fatal(err)
	}

	b.do(chromedp.Navigate("https://" + ann.login().Addresses[0]))
	b.fill("login", g.run("invite", "user", "bob"))
	b.press("Log in")
	b.shows(".problem", "That is an invitation")
	b.fill("login", string(login))
	b.press("Log in")
	b.shows("td", "desk")
	b.shows(".tiles", "2 cores")

	b.press("Submit")
	b.fill("command", "ls | wc")
	b.shows("#words", "No shell reads the command")
	b.fill("command", `./run.sh 'a  b' "c\"d" e\ f '' $HOME`)
	b.fill("name", hostile)
	b.fill("cores", "2")
	b.fill("time", "1h30m")
	data := "données <b>" + strings.Repeat("x", 120) + ".txt"
	script := ann.write("run.sh", "#!/bin/sh\ncat donn*; echo oops >&2\n"+gate.wait()+"\ncat donn* > '<i>.html'; echo finished\n")
	b.do(chromedp.SetUploadFiles("#files", []string{script, ann.write(data, hostile)}), chromedp.Focus("#name"), chromedp.KeyEvent("\r"))
	b.shows("h1", "Job 1: "+hostile)
	b.shows(".log .stdout", hostile)
	b.shows(".log .stderr", "oops")
	b.shows("#state", "running")
	gate.open(t)
	b.shows(".log", "finished")
	b.shows("#state", "done")
	b.shows("dd", "On desk at auction")
	got := query[portal.Receipt](ann, "explain", "1").Submission
	if !slices.Equal(got.Command, []string{"./run.sh", "a  b", `c"d`, "e f", "", "$HOME"}) || got.Cores != 2 || got.Seconds != 5400 {
		t.Errorf("the hub got %+v", got)
	}
	b.press("<i>.html")
	eventually(t, "the file is saved", func() bool {
		content, _ := os.ReadFile(filepath.Join(downloads, "_i_.html"))
		return string(content) == hostile
	})

	b.do(chromedp.EmulateViewport(360, 700))
	b.checkWidth()
	for _, view := range [][3]string{{"Jobs", "td", hostile}, {"Balances", "td", "ann"}, {"Grid", ".chart", "now"}} {
		b.press(view[0])
		b.shows(view[1], view[2])
		b.checkWidth()
	}
	b.press("Log out")
	b.shows("h1", "Log in")
	if evaluate[int](b, "sessionStorage.length + localStorage.length + document.cookie.length") > 0 {
		t.Error("the login outlasts logging out")
	}
	b.checkConsole()

	g.run("revoke", "ann") // a refused call is an error in the console, so this comes last
	b.fill("login", string(login))
	b.press("Log in")
	b.shows(".problem", "does not know this login")
}

func TestPageThroughTheGatewayFollowsAndCancelsAnArray(t *testing.T) {
	t.Parallel()
	b, g := newTab(t, t.TempDir()), newGrid(t)
	ann := g.addUser("ann")
	g.addWorker("desk")
	origin, key := ann.serveWeb()
	b.do(chromedp.Navigate(origin + "/#key=" + key))
	b.press("Submit")
	if address := evaluate[string](b, "location.href"); strings.Contains(address, key) {
		t.Errorf("the secret is still in %s", address)
	}
	b.fill("command", `sh -c 'seq 300000; echo task $GRIDMARKET_TASK; sleep 600'`)
	b.fill("array", "1-2000")
	b.do(chromedp.KeyEvent("\r"))
	b.shows(".choices", "1,999 waiting")
	b.press("Later")
	b.shows("td", "1.26")
	b.press("1 running")
	b.shows(".choices [aria-current]", "running")
	b.press("1.1")
	b.shows(".log", "300000\ntask 1")
	b.shows("small", "Only the end is shown")
	b.press("Job 1")
	b.shows("h2", "Progress")
	b.press("Cancel")
	b.press("Cancel it")
	b.shows(".choices", "2,000 cancelled")
	b.checkConsole()
}
