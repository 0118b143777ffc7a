package client

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
)

// Version is sent in the header Synod-Client.
const Version = "go/0.1.0"

// Config says how to reach a cluster.
type Config struct {
	// Nodes are addresses such as "https://synod.example.com". Any node will do,
	// and the next is tried when one fails.
	Nodes []string
	// Token is asked at the first request, and again when the server refuses its token.
	Token func(context.Context) (string, error)
	// HTTP, if set, must have no Timeout, which would cut live streams.
	HTTP *http.Client
	// Attempts is how often a command or a direct request is tried (10).
	Attempts int
	// Silence is how long a request may move no bytes before it is given up (20s).
	Silence time.Duration
}

// Client calls one cluster as one actor. It opens spaces, and makes direct
// requests that need no local copy.
type Client struct {
	config Config
	// node counts failures, and so names the node to try next.
	node atomic.Uint64

	// refreshing is held while Token runs, so that waiting requests share its answer.
	refreshing chan struct{}
	mu         sync.Mutex
	token      string
}

// New checks the configuration. It makes no request.
func New(config Config) (*Client, error) {
	if len(config.Nodes) == 0 || config.Token == nil {
		return nil, errors.New("a client needs Nodes and a Token function")
	}
	nodes := make([]string, len(config.Nodes))
	for i, node := range config.Nodes {
		address, err := url.Parse(node)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			return nil, fmt.Errorf("node %q must look like http://127.0.0.1:7400", node)
		}
		nodes[i] = strings.TrimRight(node, "/")
	}
	config.Nodes = nodes
	config.Attempts = cmp.Or(config.Attempts, 10)
	config.Silence = cmp.Or(config.Silence, 20*time.Second)
	if config.HTTP == nil {
		// A node never redirects, so the token has no business elsewhere.
		config.HTTP = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	}
	return &Client{config: config, refreshing: make(chan struct{}, 1)}, nil
}

// StaticToken is a [Config.Token] for a token that outlives the program.
func StaticToken(token string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return token, nil }
}

func (c *Client) currentToken(ctx context.Context) (string, error) {
	select {
	case c.refreshing <- struct{}{}:
		defer func() { <-c.refreshing }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	c.mu.Lock()
	token := c.token
	c.mu.Unlock()
	if token != "" {
		return token, nil
	}
	token, err := c.config.Token(ctx)
	if err != nil {
		return "", fmt.Errorf("get a token: %w", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.token = token
	return token, nil
}

// dropToken leaves alone a token that another request has fetched since.
func (c *Client) dropToken(refused string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.token == refused {
		c.token = ""
	}
}

// actorOf reads a token's subject. Checking the signature is the server's job.
func actorOf(token string) (string, error) {
	var claims struct {
		Subject string `json:"sub"`
	}
	if parts := strings.Split(token, "."); len(parts) == 3 {
		payload, err := base64.RawURLEncoding.DecodeString(parts[1])
		if err == nil && json.Unmarshal(payload, &claims) == nil && claims.Subject != "" {
			return claims.Subject, nil
		}
	}
	return "", errors.New("the token is not a JWT with a subject")
}
