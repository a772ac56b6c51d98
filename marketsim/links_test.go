package marketsim

import (
	"os/exec"
	"regexp"
	"testing"
)

func TestProgramsLinkOnlyWhatTheyNeed(t *testing.T) {
	const (
		serving  = `nats-io|sqlite|database/sql$|gridmarket/portal|gridmarket/internal/grid`
		plotting = `gonum.org/v1/plot|gridmarket/internal/htmlreport`
	)
	for pkg, unwanted := range map[string]string{
		"agents": serving + "|" + plotting, "sim": serving + "|" + plotting, "live": serving + "|" + plotting,
		"cmd/market-sim": serving,
	} {
		deps, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../"+pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		if found := regexp.MustCompile(`(?m)^.*(` + unwanted + `).*`).Find(deps); found != nil {
			t.Errorf("%s links %s", pkg, found)
		}
	}
}
