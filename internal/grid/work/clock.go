package work

import (
	"sync"
	"time"

	"github.com/gridmarket-go/gridmarket/market"
)

// Clock keeps the grid's time. It counts the time for which the machine sleeps, and never goes backwards.
type Clock struct {
	mu        sync.Mutex
	set       time.Time
	at, shown market.Time
}

// Set makes it that time now. If that is earlier than it has shown, it stands still until then.
func (c *Clock) Set(t market.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.set, c.at = time.Now(), t
}

// Now returns the time.
func (c *Clock) Now() market.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	c.at, c.set = c.at.Add(max(now.Sub(c.set), 0)+slept(c.set, now)), now
	c.shown = max(c.shown, c.at)
	return c.shown
}

// slept is how much further the wall clock has moved than the monotonic one, which stops during sleep.
func slept(from, to time.Time) time.Duration {
	if gap := to.Round(0).Sub(from.Round(0)) - to.Sub(from); gap > time.Second {
		return gap
	}
	return 0
}
