//go:build linux

package rehearsal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// pod is what the stand-in honours of a Pod object.
type pod struct {
	Metadata struct {
		Name, Namespace, UID, DeletionTimestamp string
		Labels                                  map[string]string
	}
	Spec struct {
		NodeName, RestartPolicy, ServiceAccountName string
		TerminationGracePeriodSeconds               int
		EnableServiceLinks                          bool
		SecurityContext                             struct{ RunAsUser, RunAsGroup, FSGroup int }
		Containers                                  []containerSpec
		InitContainers                              []any
		Volumes                                     []volume
	}
}

type containerSpec struct {
	Name, Image string
	Args        []string
	Env         []struct {
		Name, Value string
		ValueFrom   struct {
			FieldRef struct{ APIVersion, FieldPath string }
		}
	}
	Ports []struct {
		Name, Protocol string
		ContainerPort  int
	}
	VolumeMounts []struct {
		Name, MountPath string
		ReadOnly        bool
	}
	StartupProbe, LivenessProbe, ReadinessProbe *probe
	SecurityContext                             struct {
		ReadOnlyRootFilesystem, AllowPrivilegeEscalation bool
		Capabilities                                     struct{ Drop []string }
	}

	// These are not enforced.
	Resources, ImagePullPolicy, TerminationMessagePath, TerminationMessagePolicy any
}

// UnmarshalJSON refuses members that the stand-in would otherwise ignore.
func (c *containerSpec) UnmarshalJSON(text []byte) error {
	type plain containerSpec
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode((*plain)(c))
}

type probe struct {
	HTTPGet                                                           struct{ Path, Port, Scheme string }
	PeriodSeconds, TimeoutSeconds, FailureThreshold, SuccessThreshold int
}

func (p *pod) container() *containerSpec { return &p.Spec.Containers[0] }

// path is that of an object in the pod's namespace.
func (p *pod) path(kind, name string) string {
	return "/api/v1/namespaces/" + p.Metadata.Namespace + "/" + kind + "/" + name
}

func (p *pod) self() string { return p.path("pods", p.Metadata.Name) }

func (p *pod) port(name string) int {
	for _, port := range p.container().Ports {
		if port.Name == name {
			return port.ContainerPort
		}
	}
	return 0
}

func (p *pod) environment(address string) ([]string, error) {
	env := []string{"KUBERNETES_SERVICE_HOST=" + hostAddress, "KUBERNETES_SERVICE_PORT=" + apiPort}
	for _, variable := range p.container().Env {
		value := variable.Value
		switch field := variable.ValueFrom.FieldRef.FieldPath; {
		case field == "metadata.name":
			value = p.Metadata.Name
		case field == "status.podIP":
			value = address
		case strings.HasPrefix(field, "metadata.labels['"):
			value = p.Metadata.Labels[strings.Split(field, "'")[1]]
		case field != "":
			return nil, fmt.Errorf("the stand-in does not know the field %s", field)
		}
		env = append(env, variable.Name+"="+value)
	}
	return env, nil
}
