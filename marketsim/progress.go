package marketsim

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// showProgress draws a bar on stderr if that is a terminal. `done` takes it away again.
func showProgress() (advance func(share float64), done func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	const steps = 1000
	bar := progressbar.NewOptions(steps,
		progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("simulating"),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	total := 0.0
	// A bar that cannot be drawn is no reason to stop.
	return func(share float64) {
		total += share
		_ = bar.Set(min(int(total*steps), steps-1))
	}, func() { _ = bar.Finish() }
}
