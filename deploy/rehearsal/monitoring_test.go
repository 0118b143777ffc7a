//go:build linux

package rehearsal

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
)

const prometheusAddress = "127.0.0.1:9090"

// checkMonitoring has a real Prometheus load the installed alerts and scrape the
// pods. Every panel must have data, and so must every metric that a query names.
func (r *release) checkMonitoring() {
	r.Helper()
	var alerts struct {
		Groups []struct{ Rules []struct{ Expr string } }
	}
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	rules := r.kubectl("get prometheusrule synod -o jsonpath={.spec}")
	r.must(json.Unmarshal([]byte(rules), &alerts))
	r.must(json.Unmarshal([]byte(r.kubectl(`get configmap synod-dashboard -o jsonpath={.data.synod\.json}`)), &dashboard))
	job := r.monitoredService()
	r.startPrometheus(job, rules)

	var queries []string
	variables := strings.NewReplacer("$__rate_interval", "5m", "$namespace", r.pods.namespace, "$job", job)
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, variables.Replace(target.Expr))
		}
	}
	if len(queries) == 0 || len(alerts.Groups) != 1 {
		r.Fatal("the panels or the alerts are missing")
	}
	for _, rule := range alerts.Groups[0].Rules {
		// A healthy cluster has no errors to count, so that label is left out.
		selectors := regexp.MustCompile(`\w+\{[^}]*\}`).FindAllString(strings.ReplaceAll(rule.Expr, `, status=~"5.."`, ""), -1)
		if len(selectors) != strings.Count(rule.Expr, "synod_") {
			r.Errorf("%s has a metric that is not narrowed to this cluster", rule.Expr)
		}
		queries = append(queries, selectors...)
	}
	for _, query := range queries {
		r.must(await(func() error { return r.hasData(query) }))
	}
	r.Logf("%d queries of the alerts and the dashboard have data", len(queries))
}

// monitoredService is what the Prometheus Operator would name the job after.
func (r *release) monitoredService() string {
	var selector map[string]string
	r.must(json.Unmarshal([]byte(r.kubectl("get servicemonitor synod -o jsonpath={.spec.selector.matchLabels}")), &selector))
	var labels []string
	for key, value := range selector {
		labels = append(labels, key+"="+value)
	}
	return r.kubectl("get services -o jsonpath={.items[*].metadata.name} --selector", strings.Join(labels, ","))
}

// startPrometheus labels the pods as the operator would.
func (r *release) startPrometheus(job, rules string) {
	var targets []object
	for _, pod := range r.pods.routed() {
		targets = append(targets, object{
			"targets": []string{fmt.Sprintf("%s:%d", pod.address, pod.pod.port("api"))},
			"labels":  object{"namespace": r.pods.namespace, "pod": pod.pod.Metadata.Name},
		})
	}
	config, err := json.Marshal(object{"rule_files": []string{"rules.json"}, "scrape_configs": []object{{
		"job_name": job, "scrape_interval": "3s", "scheme": r.load.scheme, "static_configs": targets, "tls_config": object{"insecure_skip_verify": true},
	}}})
	r.must(errors.Join(err, os.WriteFile(workFolder+"/prometheus.yml", config, 0o600), os.WriteFile(workFolder+"/rules.json", []byte(rules), 0o600)))
	r.must(daemon("prometheus --web.listen-address " + prometheusAddress))
}

func (r *release) hasData(query string) error {
	body, err := send(r.Context(), r.load.client, http.MethodGet, "http://"+prometheusAddress+"/api/v1/query?query="+url.QueryEscape(query), "", "")
	var reply struct{ Data struct{ Result []any } }
	if err != nil || json.Unmarshal(body, &reply) != nil || len(reply.Data.Result) == 0 {
		return errors.Join(fmt.Errorf("%s has no data", query), err, errors.New(tail(workFolder+"/prometheus.log")))
	}
	return nil
}
