package hub

// Supply, demand and prices over the last hour. They are counted on a timer, without a look at the waiting tasks.

import (
	"slices"
	"time"

	"github.com/gridmarket-go/gridmarket/internal/grid/web"
	"github.com/gridmarket-go/gridmarket/portal"
)

const (
	samplePeriod = 2 * time.Second
	samplesKept  = int(time.Hour / samplePeriod)
)

func (h *Hub) sampleMarket() {
	for tick := time.Tick(samplePeriod); ; {
		s := h.sample()
		h.mu.Lock()
		h.samples = append(h.samples[max(len(h.samples)+1-samplesKept, 0):], s)
		h.mu.Unlock()
		select {
		case <-h.ctx.Done():
			return
		case <-tick:
		}
	}
}

func (h *Hub) sample() web.Sample {
	h.mu.Lock()
	defer h.mu.Unlock()
	s, spending := web.Sample{At: dateOf(h.clock.Now()).Truncate(time.Millisecond)}, 0.0
	for _, m := range h.members {
		used := 0
		for _, t := range m.awarded {
			used, spending = used+t.Job.Cores, spending+float64(t.Job.Cores)*t.deal().Price
		}
		s.Running, s.Used = s.Running+len(m.awarded), s.Used+used
		if m.online && m.Node.State == portal.Online {
			if s.Supply += max(m.Node.Cores-m.node(len(h.peers) > 0).UsedCores, 0); s.Ask == nil || m.Node.Price < *s.Ask {
				s.Ask = new(m.Node.Price)
			}
		}
	}
	if s.Waiting, s.Demand = len(h.tasks)-s.Running, h.openCores-s.Used; s.Used > 0 {
		s.Price = new(spending / float64(s.Used))
	}
	return s
}

func (h *Hub) listSamples(c *call) ([]web.Sample, error) {
	after, err := c.number("after", 0)
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(append([]web.Sample{}, h.samples...), func(s web.Sample) bool { return s.At.UnixMilli() <= after }), err
}
