package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/protocol"
)

const (
	// replyTimeout is longer than the ten seconds in which a node always answers.
	replyTimeout  = 15 * time.Second
	maxReplyBytes = 16 << 20

	defaultTokenFile = ".synod/token"
	// signedTokenLife allows for a node whose clock is ahead.
	signedTokenLife = time.Hour

	// windowsRefused is WSAECONNREFUSED, which is not syscall.ECONNREFUSED there.
	windowsRefused = syscall.Errno(10061)
)

// remoteFlags are the flags of every command that calls a cluster.
type remoteFlags struct {
	URL        string `default:"http://127.0.0.1:7400" help:"The HTTP address of any node."`
	TokenFile  string `placeholder:"FILE" help:"A file that holds the token. With neither this nor --secret-file, it is .synod/token."`
	SecretFile string `placeholder:"FILE" help:"The cluster's secret file, to sign a token from if there is no --token-file."`
	CAFile     string `name:"ca-file" placeholder:"FILE" help:"PEM certificates to trust for HTTPS, instead of the system's."`
	ServerName string `placeholder:"HOST" help:"The name that the node's certificate must have, if not the host in --url."`
}

// remote calls one node's admin API. Its errors are single printable lines.
type remote struct {
	base   *url.URL
	token  func() (string, error)
	client *http.Client
}

func (f remoteFlags) open() (*remote, error) {
	base, err := url.Parse(f.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("--url must look like http://127.0.0.1:7400 or https://synod.example.com")
	}
	token, err := f.tokens()
	if err != nil {
		return nil, err
	}
	roots, err := readRoots(f.CAFile)
	if err != nil {
		return nil, err
	}
	return &remote{base: base, token: token, client: &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			TLSClientConfig:     &tls.Config{RootCAs: roots, ServerName: f.ServerName},
			TLSHandshakeTimeout: replyTimeout,
			ForceAttemptHTTP2:   true,
		},
		// A node never redirects, so the token has no business elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// tokens signs a token for each request, since a drain may outlast any one.
func (f remoteFlags) tokens() (func() (string, error), error) {
	if f.TokenFile != "" || f.SecretFile == "" {
		token, err := readToken(cmp.Or(f.TokenFile, defaultTokenFile))
		return func() (string, error) { return token, nil }, err
	}
	ring, err := secret.Load(f.SecretFile)
	return func() (string, error) {
		return auth.Sign(ring, auth.Identity{Actor: "synod", Admin: true, Expires: time.Now().Add(signedTokenLife)})
	}, err
}

func readToken(path string) (string, error) {
	lines, err := secret.ReadLines(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("token file %w; `synod dev` writes one, or point --token-file at the output of `synod token`", err)
	case err != nil:
		return "", fmt.Errorf("token file %w", err)
	case len(lines) != 1:
		return "", fmt.Errorf("token file %s: has %d lines of text, and must hold one token", path, len(lines))
	case strings.Count(lines[0].Text, ".") != 2:
		// This also keeps a secret file, given by mistake, off the network.
		return "", fmt.Errorf("token file %s: holds no token; `synod token` makes one from a secret file", path)
	}
	return lines[0].Text, nil
}

// readRoots returns nil, which stands for the system's roots, for no path.
func readRoots(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--ca-file: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM([]byte(strings.TrimPrefix(string(pem), byteOrderMark))) {
		return nil, fmt.Errorf("--ca-file: %s holds no PEM certificate", path)
	}
	return roots, nil
}

func (r *remote) close() {
	r.client.CloseIdleConnections()
}

// cluster also returns the reply as sent, with the members that a newer node adds.
func (r *remote) cluster(ctx context.Context) (protocol.Cluster, jsontext.Value, error) {
	var cluster protocol.Cluster
	raw, err := r.call(ctx, http.MethodGet, "/v1/cluster", replyTimeout, &cluster)
	if err == nil && len(cluster.Nodes) == 0 {
		err = r.notSynod(http.StatusOK)
	}
	return cluster, raw, err
}

// call decodes the reply into result. A refusal is a *protocol.Problem.
func (r *remote) call(ctx context.Context, method, path string, timeout time.Duration, result any) (jsontext.Value, error) {
	return r.send(ctx, method, path, nil, timeout, result)
}

// send is like call, with content, unless it is nil, as a JSON body.
func (r *remote) send(ctx context.Context, method, path string, content any, timeout time.Duration, result any) (_ jsontext.Value, err error) {
	var encoded []byte
	if content != nil {
		if encoded, err = json.Marshal(content); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	reply, err := r.do(ctx, method, path, bytes.NewReader(encoded), timeout)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	if err != nil {
		return nil, r.explain(ctx, err, timeout)
	}
	if json.Unmarshal(body, result) != nil {
		return nil, r.notSynod(reply.StatusCode)
	}
	return body, nil
}

// do returns a successful reply, whose body the caller must close. path may have
// a query, and timeout is only for the message should ctx expire.
func (r *remote) do(ctx context.Context, method, path string, body io.Reader, timeout time.Duration) (*http.Response, error) {
	path, query, _ := strings.Cut(path, "?")
	address := r.base.JoinPath(path)
	address.RawQuery = query
	request, err := http.NewRequestWithContext(ctx, method, address.String(), body)
	if err != nil {
		return nil, err
	}
	token, err := r.token()
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	reply, err := r.client.Do(request)
	if err != nil {
		return nil, r.explain(ctx, err, timeout)
	}
	if reply.StatusCode == http.StatusOK {
		return reply, nil
	}
	defer reply.Body.Close()
	problem, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	if err != nil {
		return nil, r.explain(ctx, err, timeout)
	}
	return nil, r.refusal(reply.StatusCode, problem)
}

func (r *remote) refusal(status int, body []byte) error {
	var problem protocol.Problem
	if json.Unmarshal(body, &problem) == nil && problem.Code != "" {
		return &protocol.Problem{
			Status: status,
			Code:   protocol.Code(printable(string(problem.Code))),
			Detail: printable(problem.Detail),
		}
	}
	if status == http.StatusBadRequest && r.base.Scheme == "http" && strings.Contains(string(body), "HTTPS") {
		return fmt.Errorf("%s serves HTTPS: start --url with https://", r.base.Host)
	}
	return r.notSynod(status)
}

func (r *remote) notSynod(status int) error {
	return fmt.Errorf("%s answered with status %d, but not as a Synod node does; --url must be a node's HTTP address",
		r.base.Redacted(), status)
}

func (r *remote) explain(ctx context.Context, err error, timeout time.Duration) error {
	address := r.base.Redacted()
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	_, untrusted := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return errors.New("interrupted")
	case ctx.Err() != nil:
		return fmt.Errorf("%s gave no answer within %s", address, timeout)
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, windowsRefused):
		return fmt.Errorf("nothing listens at %s: start a node, or point --url at one", address)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fmt.Errorf("%s serves plain HTTP: start --url with http://", r.base.Host)
	case untrusted:
		return fmt.Errorf("the certificate of %s is from an unknown authority: name it with --ca-file", address)
	default:
		return fmt.Errorf("cannot reach %s: %s", address, printable(err.Error()))
	}
}
