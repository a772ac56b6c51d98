package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestTwoUsersPythonJobs needs a conda environment with Python, which GRIDMARKET_CONDA names.
func TestTwoUsersPythonJobs(t *testing.T) {
	t.Parallel()
	conda := os.Getenv("GRIDMARKET_CONDA")
	if _, err := os.Stat("/usr/bin/python3"); err != nil || conda == "" {
		if os.Getenv("CI") != "" {
			t.Fatal("CI must have /usr/bin/python3 and set GRIDMARKET_CONDA")
		}
		t.Skip("this needs /usr/bin/python3, and a conda environment named by GRIDMARKET_CONDA")
	}
	g := newGrid(t)
	g.addWorker("plain", "--cores", "2", "--price", "0.1")
	ann, bob := g.addUser("ann"), g.addUser("bob")
	ann.extraPath = filepath.Join(conda, "bin") + ":"
	ann.write("fit.py", `#!/usr/bin/env python3
import multiprocessing, sys
if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool:
        total = sum(pool.map(int, open(sys.argv[1]).read().split()))
    open("fit.txt", "w").write(f"{total} {sys.prefix}")
`)
	ann.write("data.txt", "1 2 39")
	named, script := ann.run("submit", "--", "python3", "fit.py", "data.txt"), ann.run("submit", "./fit.py", "data.txt")
	bob.write("square.py", `import os; n = int(os.environ["GRIDMARKET_TASK"]); open("out.txt", "x").write(str(n * n))`)
	array := bob.run("submit", "--array", "1-12", "--", "python3", "square.py")
	bob.run("wait", array)
	ann.awaitReason(named, "shares "+conda)
	ann.awaitReason(script, "shares "+conda)
	g.addWorker("sharing", "--share", conda)
	for _, id := range []string{named, script} {
		ann.run("wait", id)
		if ann.run("fetch", id); strings.TrimSpace(ann.read(id+"/0/fit.txt")) != "42 "+conda {
			t.Errorf("job %s wrote %q", id, ann.read(id+"/0/fit.txt"))
		}
	}
	bob.run("fetch", array)
	for n := 1; n <= 12; n++ {
		if got := bob.read(fmt.Sprintf("%s/%d/out.txt", array, n)); got != fmt.Sprint(n*n) {
			t.Errorf("task %d wrote %q", n, got)
		}
	}
}
