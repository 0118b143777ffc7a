// Package metrics holds a node's Prometheus metrics.
//
// Every label has a small, fixed set of values. None comes from a client, so no
// space, actor or id can show here.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const namespace = "synod"

// Metrics is the metrics of one node.
type Metrics struct {
	// SyncSeconds times writes to the Raft log.
	SyncSeconds prometheus.Histogram
	// These count what has happened on this node.
	Elections, Installs, Moves, Mismatches prometheus.Counter
	Streams                                prometheus.Gauge

	registry *prometheus.Registry
	requests *prometheus.CounterVec
	latency  *prometheus.HistogramVec
}

// New returns a node's metrics. state is called at each scrape.
func New(state func() State) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), stateCollector(state))
	auto := promauto.With(m.registry)
	counter := func(name, help string) prometheus.Counter {
		return auto.NewCounter(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help})
	}
	// From a quarter of a millisecond to eight seconds.
	seconds := prometheus.ExponentialBuckets(0.00025, 2, 16)

	m.requests = auto.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: "requests_total", Help: "Requests answered, by route and HTTP status."}, []string{"route", "status"})
	m.latency = auto.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: "request_duration_seconds", Help: "Time to answer, without streams, long polls and transfers.", Buckets: seconds}, []string{"route"})
	m.SyncSeconds = auto.NewHistogram(prometheus.HistogramOpts{Namespace: namespace, Name: "log_sync_duration_seconds", Help: "Time to write to the Raft log and sync it.", Buckets: seconds})
	m.Elections = counter("elections_won_total", "Terms in which this node has led a group.")
	m.Installs = counter("snapshots_installed_total", "Snapshots that this node has received and installed.")
	m.Moves = counter("moves_finished_total", "Changes of a group's replicas that this node has finished as its leader.")
	m.Mismatches = counter("checksum_mismatches_total", "Comparisons in which a group's replicas differed.")
	m.Streams = auto.NewGauge(prometheus.GaugeOpts{Namespace: namespace, Name: "streams", Help: "Streams and long polls that are open."})
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}

// Route counts the requests of one route.
type Route struct {
	statuses *prometheus.CounterVec
	ok       prometheus.Counter
	latency  prometheus.Observer
}

// Route returns the metrics of the named route.
func (m *Metrics) Route(name string) Route {
	statuses := m.requests.MustCurryWith(prometheus.Labels{"route": name})
	return Route{statuses: statuses, ok: statuses.WithLabelValues("200"), latency: m.latency.WithLabelValues(name)}
}

// Answered counts a request, and times it unless began is zero.
func (r Route) Answered(status int, began time.Time) {
	if status == http.StatusOK {
		r.ok.Inc()
	} else {
		r.statuses.WithLabelValues(strconv.Itoa(status)).Inc()
	}
	if !began.IsZero() {
		r.latency.Observe(time.Since(began).Seconds())
	}
}
