package hub

import (
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// health is whether the store can be written.
type health struct {
	// stalled says that queued changes are failing, and refused that the last probe did.
	stalled, refused atomic.Bool
	probes           rate.Sometimes
}

// probePeriod bounds the writes that callers without a login can cause.
const probePeriod = time.Second

// writable makes a write of its own, since an idle hub would not notice a full disk.
func (h *Hub) writable() bool {
	h.health.probes.Do(func() { h.health.refused.Store(h.store.Set("probed", h.clock.Now()) != nil) })
	return !h.health.stalled.Load() && !h.health.refused.Load()
}

func (h *Hub) checkHealth(w http.ResponseWriter, _ *http.Request) {
	h.mu.Lock()
	open := h.ctx.Err() == nil
	if open {
		h.active.Add(1)
		defer h.active.Done()
	}
	h.mu.Unlock()
	w.Header().Set("Cache-Control", "no-store")
	if !open || !h.writable() {
		http.Error(w, "failing", http.StatusServiceUnavailable)
		return
	}
	setType(w, "text/plain; charset=utf-8")
	_, _ = w.Write([]byte("ok\n")) // the caller has gone
}
