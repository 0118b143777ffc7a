package auth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

const (
	maxKeySetBytes = 1 << 20
	maxRedirects   = 5
	fetchTimeout   = 10 * time.Second
)

// pace is how often the identity provider is asked, and how long waited for.
type pace struct {
	// refresh bounds how long a withdrawn key still works.
	refresh time.Duration
	// gap is the least time between fetches that tokens can cause, and the time
	// until a failed fetch is tried again.
	gap time.Duration
	// patience is how long a request waits for a fetch.
	patience time.Duration
}

func defaultPace() pace {
	return pace{refresh: 30 * time.Second, gap: 3 * time.Second, patience: 1500 * time.Millisecond}
}

// provider follows the keys at a JWKS URL. One goroutine does all the fetching,
// and the last keys it got stay in force while the URL fails.
type provider struct {
	url    *url.URL
	client *http.Client
	pace   pace
	now    func() time.Time
	log    *slog.Logger

	keys       atomic.Pointer[keySet] // nil until a fetch succeeds
	generation atomic.Uint64
	wake       chan struct{}

	mu sync.Mutex
	// fetched is closed when the fetch that is running or asked for ends. It is
	// nil while there is none.
	fetched    chan struct{}
	lastDemand time.Time
}

func startProvider(ctx context.Context, config Config, pace pace) (*provider, error) {
	u, err := url.Parse(config.JWKSURL)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("--jwks-url must be an https:// or http:// URL")
	}
	p := &provider{
		url:     u,
		client:  &http.Client{Timeout: fetchTimeout, CheckRedirect: checkRedirect},
		pace:    pace,
		now:     config.Now,
		log:     config.Log.With("jwks_url", u.Redacted()),
		wake:    make(chan struct{}, 1),
		fetched: make(chan struct{}),
	}
	go p.follow(ctx)
	return p, nil
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return errors.New("too many redirects")
	case via[0].URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("redirected from HTTPS to plain HTTP")
	}
	return nil
}

func (p *provider) checkSignature(ctx context.Context, token *signedToken) error {
	if keys := p.keys.Load(); keys != nil && keys.checkSignature(token) == nil {
		return nil
	}
	// The provider may have begun to use a key since the last fetch.
	if fetched := p.demandFetch(); fetched != nil {
		select {
		case <-fetched:
		case <-time.After(p.pace.patience):
		case <-ctx.Done():
		}
	}
	keys := p.keys.Load()
	if keys == nil {
		return refuse("the token cannot be checked: this node has not been able to fetch the identity provider's keys, and its log says why")
	}
	return keys.checkSignature(token)
}

// demandFetch joins the current fetch or asks for one, and returns the channel
// that tells of its end. It returns nil if it is too soon to ask again.
func (p *provider) demandFetch() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := p.now(); p.fetched == nil && now.Sub(p.lastDemand).Abs() >= p.pace.gap {
		p.lastDemand = now
		p.fetched = make(chan struct{})
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
	return p.fetched
}

func (p *provider) follow(ctx context.Context) {
	failing := false
	for {
		p.beginFetch()
		err := p.refresh(ctx)
		p.endFetch()
		if ctx.Err() != nil {
			return
		}
		pause := p.pace.refresh
		switch {
		case err != nil:
			pause = min(pause, p.pace.gap)
			if !failing {
				p.log.Warn("cannot fetch the identity provider's keys; those already known stay in force", "error", err)
			}
		case failing:
			p.log.Info("the identity provider answers again")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-p.wake:
		case <-time.After(pause):
		}
	}
}

func (p *provider) beginFetch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fetched == nil {
		p.fetched = make(chan struct{})
	}
}

func (p *provider) endFetch() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.fetched)
	p.fetched = nil
}

func (p *provider) refresh(ctx context.Context) error {
	document, err := p.fetch(ctx)
	if err != nil {
		return err
	}
	if old := p.keys.Load(); old != nil && bytes.Equal(old.document, document) {
		return nil
	}
	keys, err := parseKeySet(ctx, document)
	if err != nil {
		return err
	}
	p.keys.Store(keys)
	p.generation.Add(1)
	p.log.Info("loaded the identity provider's keys", "count", keys.count)
	return nil
}

func (p *provider) fetch(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url.String(), nil)
	if err != nil {
		return nil, err
	}
	reply, err := p.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the reply has status %d", reply.StatusCode)
	}
	document, err := io.ReadAll(io.LimitReader(reply.Body, maxKeySetBytes+1))
	if err != nil {
		return nil, err
	}
	if len(document) > maxKeySetBytes {
		return nil, fmt.Errorf("the reply is larger than %d bytes", maxKeySetBytes)
	}
	return document, nil
}
