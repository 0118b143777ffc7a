//go:build linux

package rehearsal

import (
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/dns/dnsmessage"
)

const serviceDomain = ".svc.cluster.local."

// serveDNS answers from the EndpointSlices that the controller manager writes. With
// no kube-proxy, a Service with an address of its own resolves as a headless one does.
func serveDNS() error {
	socket, err := net.ListenPacket("udp", hostAddress+":53")
	if err != nil {
		return err
	}
	api := newAPI()
	go func() {
		for {
			packet := make([]byte, 1500)
			size, asker, err := socket.ReadFrom(packet)
			if err != nil {
				return
			}
			go func() {
				// Whoever gets no answer asks again.
				if reply, err := answer(api, packet[:size]); err == nil {
					_, _ = socket.WriteTo(reply, asker)
				}
			}()
		}
	}()
	return nil
}

func answer(api api, query []byte) ([]byte, error) {
	var m dnsmessage.Message
	if err := m.Unpack(query); err != nil || len(m.Questions) != 1 {
		return nil, err
	}
	question := m.Questions[0]
	addresses, err := resolve(api, question.Name.String())
	if err != nil {
		return nil, err
	}
	m.Response, m.Authoritative, m.Additionals = true, true, nil
	if len(addresses) == 0 {
		m.RCode = dnsmessage.RCodeNameError
	}
	for _, address := range addresses {
		if question.Type == dnsmessage.TypeA {
			m.Answers = append(m.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}, Body: &dnsmessage.AResource{A: address.As4()},
			})
		}
	}
	return m.Pack()
}

// resolve knows SERVICE.NAMESPACE and HOST.SERVICE.NAMESPACE.
func resolve(api api, name string) (addresses []netip.Addr, err error) {
	name, known := strings.CutSuffix(name, serviceDomain)
	labels, host := strings.Split(name, "."), ""
	if len(labels) == 3 {
		host, labels = labels[0], labels[1:]
	}
	if !known || len(labels) != 2 {
		return nil, nil
	}
	var slices struct {
		Items []struct {
			Endpoints []struct {
				Addresses  []netip.Addr
				Hostname   string
				Conditions struct{ Ready bool }
			}
		}
	}
	err = api.get("/apis/discovery.k8s.io/v1/namespaces/"+labels[1]+"/endpointslices?labelSelector=kubernetes.io/service-name="+labels[0], &slices)
	for _, slice := range slices.Items {
		for _, endpoint := range slice.Endpoints {
			if endpoint.Conditions.Ready && (host == "" || host == endpoint.Hostname) {
				addresses = append(addresses, endpoint.Addresses...)
			}
		}
	}
	return addresses, err
}
