package network_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gridmarket-go/gridmarket/network"
)

var topologies = flag.Int("simgrid.topologies", 60, "how many random topologies to compare with SimGrid")

// buildSimGridDriver compiles testdata/simgrid_flows.cpp and returns the program's path.
func buildSimGridDriver(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("compiling against SimGrid takes too long for -short")
	}
	probe := exec.CommandContext(t.Context(), "g++", "-E", "-x", "c++", "-")
	probe.Stdin = strings.NewReader("#include <simgrid/version.h>\n")
	if err := probe.Run(); err != nil {
		stop := t.Skipf
		if os.Getenv("CI") == "true" {
			stop = t.Fatalf
		}
		stop("the comparison needs g++ and SimGrid (apt-get install g++ libsimgrid-dev): %v", err)
	}
	driver := filepath.Join(t.TempDir(), "simgrid_flows")
	compile := exec.CommandContext(t.Context(), "g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-o", driver, "testdata/simgrid_flows.cpp", "-lsimgrid")
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("compiling the driver: %v\n%s", err, output)
	}
	return driver
}

func simGridFinishTimes(t *testing.T, driver, update string, topology network.Topology, shipments []shipment) []float64 {
	t.Helper()
	var in, log strings.Builder
	fmt.Fprintln(&in, len(topology.Links))
	for _, l := range topology.Links {
		fmt.Fprintln(&in, l.Bandwidth, l.Latency.Seconds())
	}
	fmt.Fprintln(&in, len(shipments))
	for _, s := range shipments {
		path, _, _ := hops(topology, s, nil, 0)
		fmt.Fprintln(&in, s.start.Seconds(), int64(s.bytes), len(path))
		for _, h := range path {
			fmt.Fprintln(&in, h.link, h.backward)
		}
	}
	run := exec.CommandContext(t.Context(), driver, "--cfg=network/model:CM02", "--cfg=network/crosstraffic:0", "--cfg=network/TCP-gamma:0", "--cfg=network/optim:"+update)
	run.Stdin, run.Stderr = strings.NewReader(in.String()), &log
	output, err := run.Output()
	lines := strings.Fields(string(output))
	if err != nil || len(lines) != len(shipments) {
		t.Fatalf("SimGrid gave %d times for %d flows: %v\n%s", len(lines), len(shipments), err, &log)
	}
	times := make([]float64, len(lines))
	for i, line := range lines {
		if times[i], err = strconv.ParseFloat(line, 64); err != nil {
			t.Fatal(err)
		}
	}
	return times
}

// worstError measures from each flow's own start, so that a late start cannot hide an error.
func worstError(got, want []float64, shipments []shipment) (worst float64) {
	for i, s := range shipments {
		worst = max(worst, math.Abs((got[i]-want[i])/(want[i]-s.start.Seconds())))
	}
	return worst
}

// The reference is SimGrid's full update. Its default, the lazy update, is meant to give the same
// times, but in 3.32 it can overfill a link when events coincide. For example, let X carry 20 MB/s
// with 5 ms of latency and Y 30 MB/s with none, and start 20 MB on X, 20 MB on Y, and 30 MB on X
// and Y. The lazy update leaves the second flow all of Y while the third takes 10 MB/s of it.
// So agreement with the lazy update is only counted.
func TestFlowsMatchSimGrid(t *testing.T) {
	const tolerance = 0.001
	driver := buildSimGridDriver(t)
	flows, lazyAgrees, worst := 0, 0, 0.0
	for seed := range *topologies {
		topology, shipments := randomCase(uint64(seed), 2+seed%39, 20+seed*37%181)
		got, want := finishTimes(topology, shipments), simGridFinishTimes(t, driver, "Full", topology, shipments)
		relative := worstError(got, want, shipments)
		if !(relative <= tolerance) {
			t.Errorf("seed %d: an error of %.2g; flows finish at\n%v\nand in SimGrid at\n%v", seed, relative, got, want)
		}
		flows, worst = flows+len(shipments), max(worst, relative)
		if worstError(got, simGridFinishTimes(t, driver, "Lazy", topology, shipments), shipments) <= tolerance {
			lazyAgrees++
		}
	}
	t.Logf("%d topologies, %d flows, worst relative error in a flow's duration %.2g; the lazy update agrees on %d topologies", *topologies, flows, worst, lazyAgrees)
}
