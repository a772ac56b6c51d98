package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/portal"
)

func TestExampleSellerWinsATender(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "seller")
	if output, err := exec.Command("go", "build", "-o", path, "../../examples/seller").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	g := newGrid(t, "--cores", "2")
	var text node
	seller := exec.Command(path, g.run("invite", "worker", "seller"), g.login().Name)
	seller.Stdout, seller.Stderr = &text, &text
	if err := seller.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = seller.Process.Kill(), seller.Wait() }()
	var id string
	eventually(t, "the seller wins a tender", func() bool {
		id = g.run("submit", "echo", "sold")
		g.run("wait", id)
		deal := query[portal.Receipt](g.member, "explain", id).Deals[0]
		return deal.Node == "seller" && deal.Mechanism == "tender" && deal.Ask == 0.5 && deal.Price == 1
	})
	if g.run("logs", id) != "sold" || !strings.Contains(text.said(), "(propose :sender (agent-identifier :name manager@seller)") {
		t.Errorf("the seller said:\n%s", text.said())
	}
}
