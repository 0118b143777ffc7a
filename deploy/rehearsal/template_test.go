//go:build linux

package rehearsal

import (
	"crypto/x509"
	"os"
	"strings"
	"testing"
)

// TestTemplatePipeline applies the chart as Argo CD renders it: blind.
func TestTemplatePipeline(t *testing.T) {
	r := newRelease(t, "pipeline", 3, "http")
	const single = "--set cluster.copies=1,cluster.shards=2,cluster.stopDelaySeconds=2"
	apply := func(flags string) {
		rendered := r.helm("template", flags)
		if r.helm("template", flags) != rendered {
			t.Fatal("two renderings differ")
		}
		r.run(rendered, "kubectl", "apply", "--filename=-")
		r.kubectl("wait jobs --all --for=condition=Complete --timeout", patience.String())
		r.kubectl("delete jobs --all")
	}
	apply(single)
	secret := r.secret("synod-secret")
	r.logIn()
	r.settle(1)
	if apply(single); r.secret("synod-secret") != secret {
		t.Error("a second sync has changed the secret")
	}
	if hooks := r.helm("template", "--set replicas=3,scaleDownFrom=5 --show-only templates/drain.yaml"); !strings.Contains(hooks, `"--if-exists","synod-3","synod-4"]`) {
		t.Errorf("scaleDownFrom yields:\n%s", hooks)
	}
}

func TestBadValuesAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"replica=5":                      "'replica' not allowed",
		"cluster.shards=0":               "/cluster/shards",
		"resources.limits.memory=1024m":  "/resources/limits/memory",
		"replicas=2":                     "3 copies of each shard need as many pods",
		"scaleDownFrom=5":                "needs replicas",
		"tokens.jwksURL=https://id.test": "needs tokens.issuer",
		"ingress.enabled=true":           "needs ingress.host",
		"backup.enabled=true":            "need backup.claim",
		"monitoring.alerts=true":         "needs monitoring.serviceMonitor",
	} {
		if _, err := run("", "helm", "template", "synod", chart, "--set", values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", values, err)
		}
	}
}

func TestGoMemoryLimitFollowsTheContainers(t *testing.T) {
	for limit, want := range map[string]string{"1Gi": "819MiB", "2.5Gi": "2048MiB", "640Mi": "512MiB", "2G": "1525MiB"} {
		out, err := run("", "helm", "template", "synod", chart, "--set", "resources.limits.memory="+limit)
		if err != nil || !strings.Contains(out, `GOMEMLIMIT, value: "`+want) {
			t.Errorf("%s does not give %s: %v", limit, want, err)
		}
	}
}

// That the binary is static shows in every pod, whose root has no C library.
func TestImageHasRoots(t *testing.T) {
	roots, err := os.ReadFile(rootFolder + "/etc/ssl/certs/ca-certificates.crt")
	if err != nil || !x509.NewCertPool().AppendCertsFromPEM(roots) {
		t.Errorf("the image has no CA roots: %v", err)
	}
}
