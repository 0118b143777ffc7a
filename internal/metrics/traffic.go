package metrics

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// Traffic sums up the requests of several routes.
type Traffic struct {
	// Failures are the requests that the node was unable to serve.
	Requests, Failures uint64
	// Of the Timed requests, Within counts those that took at most each number of seconds.
	Timed  uint64
	Within map[float64]uint64
}

// Traffic sums up the routes whose names start with prefix.
func (m *Metrics) Traffic(prefix string) (Traffic, error) {
	// The node's own registry would also measure the process and every replica.
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, m.latency)
	families, err := registry.Gather()
	sum := Traffic{Within: map[float64]uint64{}}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			labels := map[string]string{}
			for _, label := range series.GetLabel() {
				labels[label.GetName()] = label.GetValue()
			}
			if !strings.HasPrefix(labels["route"], prefix) {
				continue
			}
			sum.count(labels["status"], uint64(series.GetCounter().GetValue()))
			sum.Timed += series.GetHistogram().GetSampleCount()
			for _, bucket := range series.GetHistogram().GetBucket() {
				sum.Within[bucket.GetUpperBound()] += bucket.GetCumulativeCount()
			}
		}
	}
	return sum, err
}

func (t *Traffic) count(status string, requests uint64) {
	t.Requests += requests
	if code, _ := strconv.Atoi(status); code == http.StatusTooManyRequests || code >= http.StatusInternalServerError {
		t.Failures += requests
	}
}
