package main

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/secret"
)

const serviceAccountFolder = "/var/run/secrets/kubernetes.io/serviceaccount"

// kubernetesAPI returns the address that every pod is given, or nothing.
func kubernetesAPI() string {
	host := os.Getenv("KUBERNETES_SERVICE_HOST")
	if host == "" {
		return ""
	}
	return "https://" + net.JoinHostPort(host, os.Getenv("KUBERNETES_SERVICE_PORT"))
}

// createSecret only ever creates, so it can neither read nor replace a secret
// that is in use, however many run at once.
func createSecret(ctx context.Context, api, account, name string, out io.Writer) error {
	if api == "" {
		return errors.New("--kubernetes-secret works only in a pod")
	}
	token, tokenErr := os.ReadFile(filepath.Join(account, "token"))
	namespace, namespaceErr := os.ReadFile(filepath.Join(account, "namespace"))
	roots, rootsErr := readRoots(filepath.Join(account, "ca.crt"))
	if err := errors.Join(tokenErr, namespaceErr, rootsErr); err != nil {
		return fmt.Errorf("read the pod's service account: %w", err)
	}
	body, err := json.Marshal(map[string]map[string]string{"metadata": {"name": name}, "stringData": {"secret": secret.New() + "\n"}})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, api+"/api/v1/namespaces/"+string(namespace)+"/secrets", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+string(token))
	request.Header.Set("Content-Type", "application/json")
	client := http.Client{Timeout: replyTimeout, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	reply, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("create the Secret %s: %w", name, err)
	}
	defer reply.Body.Close()
	switch reply.StatusCode {
	case http.StatusCreated:
		_, err = fmt.Fprintf(out, "Created the Secret %s.\n", name)
	case http.StatusConflict:
		_, err = fmt.Fprintf(out, "The Secret %s exists, and stays as it is.\n", name)
	default:
		var refusal struct {
			Message string `json:"message"`
		}
		// The status says enough of a reply that is not from Kubernetes.
		_ = json.UnmarshalRead(io.LimitReader(reply.Body, maxReplyBytes), &refusal)
		err = fmt.Errorf("create the Secret %s: status %d: %s", name, reply.StatusCode, printable(refusal.Message))
	}
	return err
}
