package main

import (
	"io"
	"net"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gridmarket-go/gridmarket/internal/grid/home"
)

// stallDownloads holds back all but the start of what the hub sends a user, until resume is called.
func (m *member) stallDownloads() (resume func()) {
	login, resumed := m.login(), make(chan struct{})
	hub := login.Addresses[0]
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(func() { listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go func() {
				defer near.Close()
				far, err := net.Dial("tcp", hub)
				if err != nil {
					return
				}
				go func() { _, _ = io.Copy(far, near); far.Close() }()
				_, _ = io.CopyN(near, far, 1<<20)
				select {
				case <-resumed:
					_, _ = io.Copy(near, far)
				case <-m.t.Context().Done():
				}
			}()
		}
	}()
	login.Addresses = []string{listener.Addr().String()}
	if err := home.Dir(m.dir).Save(home.UserLogin, login); err != nil {
		m.t.Fatal(err)
	}
	return func() { close(resumed) }
}

func TestHangUpEndsAFetchCleanlyUnlessUnderNohup(t *testing.T) {
	t.Parallel()
	if needPrograms(t, "nohup"); signal.Ignored(syscall.SIGHUP) {
		t.Skip("the tests themselves run under nohup")
	}
	ann := newGrid(t, "--cores", "1").addUser("ann")
	ann.run("wait", ann.shell("head -c 3000000 /dev/urandom > out"))
	resume := ann.stallDownloads()
	hangUpOn := func(args ...string) *node {
		fetching := newNode(ann, args...)
		eventually(t, "a file is on its way", func() bool {
			partial, _ := filepath.Glob(filepath.Join(ann.cwd, "1/0/.gridmarket-partial-*/out"))
			return len(partial) > 0
		})
		fetching.signal(syscall.SIGHUP)
		return fetching
	}

	plain := hangUpOn("fetch", "1")
	<-plain.exited
	if !strings.Contains(plain.said(), "interrupted") {
		t.Errorf("it said %q", plain.said())
	}
	wantEmpty(t, filepath.Join(ann.cwd, "1/0"))

	path, _ := program()
	ann.program = "nohup"
	kept := hangUpOn(path, "fetch", "1")
	resume()
	if <-kept.exited; len(ann.read("1/0/out")) != 3000000 {
		t.Errorf("under nohup it said %q", kept.said())
	}
}
