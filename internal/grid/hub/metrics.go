package hub

// Prometheus metrics. All are read from the hub's state when they are asked for.

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/gridmarket-go/gridmarket/market"
	"github.com/gridmarket-go/gridmarket/portal"
)

func (h *Hub) metricsSender() func(*call) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{h}, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	handler := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return func(c *call) error {
		handler.ServeHTTP(c.response, c.Request)
		return nil
	}
}

type collector struct{ *Hub }

// Describe names nothing, as which metrics there are depends on the workers.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	m, s := metrics(out), c.sample()
	m.gauge("store_writable", "1 if the store can be written.", oneIf(c.writable()))
	m.gauge("tasks_waiting", "Tasks that wait for a worker.", float64(s.Waiting))
	m.gauge("tasks_running", "Tasks that a worker has.", float64(s.Running))
	m.gauge("supply_cores", "Free cores of the workers that take jobs.", float64(s.Supply))
	m.gauge("demand_cores", "Cores that waiting tasks want.", float64(s.Demand))
	m.gauge("used_cores", "Cores that running tasks have.", float64(s.Used))
	if s.Price != nil {
		m.gauge("price_credits", "Mean price of a core-hour of the used cores.", *s.Price)
	}
	charges, spent := c.charged()
	m.add(prometheus.CounterValue, "tasks_charged_total", "Tasks that ran, ended and were charged.", float64(charges), nil)
	m.add(prometheus.CounterValue, "charged_credits_total", "What they were charged.", spent.Credits(), nil)
	nodes, _ := c.listWorkers(nil)
	m.workers(nodes)
}

func (h *Hub) charged() (charges int, spent market.Money) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, m := range h.members {
		if m.Role == portal.User {
			charges, spent = charges+m.Charges, spent.Plus(m.Spent)
		}
	}
	return charges, spent
}

type metrics chan<- prometheus.Metric

func (m metrics) add(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	m <- prometheus.MustNewConstMetric(prometheus.NewDesc("gridmarket_"+name, help, nil, labels), kind, value)
}

func (m metrics) gauge(name, help string, value float64) {
	m.add(prometheus.GaugeValue, name, help, value, nil)
}

func (m metrics) workers(nodes []portal.Node) {
	inState := map[portal.NodeState]int{}
	for _, n := range nodes {
		inState[n.State]++
		gauge := func(name, help string, value float64) {
			m.add(prometheus.GaugeValue, "worker_"+name, help, value, prometheus.Labels{"worker": n.Name})
		}
		gauge("up", "1 if the worker's reports are coming.", oneIf(n.State != portal.Offline))
		gauge("cores", "Cores that the worker offers.", float64(n.Cores))
		gauge("used_cores", "Cores that the worker's tasks have.", float64(n.UsedCores))
		gauge("ask_credits", "What the worker asks for a core-hour.", n.Price)
		if n.State != portal.Offline {
			gauge("load_cores", "Cores that the worker's whole machine keeps busy.", n.Load)
			gauge("free_memory_bytes", "Free memory of the worker's machine.", float64(n.FreeMemory))
			gauge("free_disk_bytes", "Free room on the worker's disk.", float64(n.FreeDisk))
		}
	}
	// A worker words its own state, so only the known ones become labels.
	for _, state := range []portal.NodeState{portal.Online, portal.Paused, portal.Draining, portal.Drained, portal.Offline} {
		m.add(prometheus.GaugeValue, "workers", "Workers in each state.", float64(inState[state]), prometheus.Labels{"state": string(state)})
	}
}

func oneIf(so bool) float64 {
	if so {
		return 1
	}
	return 0
}
