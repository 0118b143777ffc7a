package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/synodsync/synod/internal/auth"
	"github.com/synodsync/synod/internal/cluster"
	"github.com/synodsync/synod/internal/http"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/units"
)

// closePatience is how long a node with corrupt data may take to let go of it.
const closePatience = 10 * time.Second

type serveCommand struct {
	Name       string `required:"" placeholder:"N" help:"This node's name, unique in its cluster."`
	DataDir    string `required:"" placeholder:"D" help:"Folder for this node's data."`
	SecretFile string `required:"" placeholder:"F" help:"File with the cluster secret."`

	HTTP      string `name:"http" default:"127.0.0.1:7400" help:"Address of the API."`
	Peer      string `default:"127.0.0.1:7500" help:"Address for other nodes' connections."`
	Gossip    string `default:"127.0.0.1:7600" help:"Address for gossip, over TCP and UDP."`
	Advertise string `placeholder:"HOST" help:"Host at which other nodes reach this one, if not the one it listens on."`
	Zone      string `placeholder:"Z" help:"Failure zone. A shard's replicas are spread over zones."`

	Join         []string `placeholder:"A" help:"Gossip addresses or DNS names of other nodes."`
	Founders     []string `placeholder:"N" help:"Names of the nodes that found the cluster. With neither this nor --join, the node founds one alone."`
	Shards       int      `default:"6" help:"Number of shards, at founding."`
	Replicas     int      `default:"3" help:"Copies of each shard, at founding."`
	AwaitRestore bool     `help:"Found the cluster, but serve no space until a backup has been restored."`

	ElectionTimeout units.Duration `default:"500ms" help:"How long a shard's leader may be silent before it is replaced. Raise it for slow disks or networks."`
	DeadAfter       units.Duration `default:"5m" help:"How long a node may be down before its replicas are moved to others."`
	VerifyEvery     units.Duration `default:"6h" help:"About how often each shard's replicas are compared."`
	StopDelay       units.Duration `default:"2s" help:"How long to serve on after being told to stop, so that load balancers notice."`

	CacheSize units.Size `default:"64MiB" help:"Memory for the cache of stored data. Filters, hot rows and writes in hand take up to one and a half times as much again."`
	LogSize   units.Size `default:"256MiB" help:"Raft log kept for nodes that fall behind. One that misses more gets a snapshot."`

	TLSCert string `name:"tls-cert" and:"tls" placeholder:"F" help:"Certificate file, to serve HTTPS."`
	TLSKey  string `name:"tls-key" and:"tls" placeholder:"F" help:"Key file of the certificate."`

	JWTSecretFile string `name:"jwt-secret-file" placeholder:"F" help:"File with the secret of your backend's HS256 tokens."`
	JWKSURL       string `name:"jwks-url" placeholder:"URL" help:"Where your identity provider publishes its keys."`
	JWTIssuer     string `name:"jwt-issuer" placeholder:"ISS" help:"Issuer that users' tokens must name."`
	JWTAudience   string `name:"jwt-audience" placeholder:"AUD" help:"Audience that users' tokens must name."`

	LogLevel slog.Level `default:"info" help:"debug, info, warn or error."`
}

func (c *serveCommand) Run(stop context.Context, streams *console) error {
	log := slog.New(slog.NewTextHandler(streams.err, &slog.HandlerOptions{Level: c.LogLevel}))
	// Secrets and keys stay fresh until the last request has been answered.
	ctx, cancel := context.WithCancel(context.WithoutCancel(stop))
	defer cancel()
	go paceCollector(ctx)

	secrets, err := watchSecrets(ctx, c.SecretFile, log)
	if err != nil {
		return err
	}
	api, err := c.apiConfig(ctx, secrets, log)
	if err != nil {
		return err
	}
	for {
		err := c.serve(stop, api, c.nodeConfig(secrets, log))
		if !errors.Is(err, cluster.ErrCondemned) || errors.Is(err, errStuck) || stop.Err() != nil {
			return err
		}
		log.Error("starting again", "error", err)
	}
}

var errStuck = errors.New("it could not be restarted in place")

// serve runs the node until it is told to stop, or fails.
func (c *serveCommand) serve(stop context.Context, api http.Config, config cluster.Config) error {
	listener, err := net.Listen("tcp", c.HTTP)
	if err != nil {
		return fmt.Errorf("listen for HTTP: %w", err)
	}
	if api.Node, err = cluster.Start(config); err != nil {
		return errors.Join(err, listener.Close())
	}
	server, ended := http.New(api), make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	api.Log.Info("listening", "name", c.Name, "http", listener.Addr().String(), "gossip", api.Node.GossipAddress())

	select {
	case err := <-api.Node.Failed():
		if errors.Is(err, cluster.ErrCondemned) && !closeInTime(server, api.Node) {
			return fmt.Errorf("%w; %w", err, errStuck)
		}
		return err
	case err := <-ended:
		return fmt.Errorf("serve HTTP: %w", err)
	case <-stop.Done():
		return errors.Join(server.Stop(time.Duration(c.StopDelay)), api.Node.Close())
	}
}

func closeInTime(server *http.Server, node *cluster.Node) bool {
	closed := make(chan struct{})
	go func() {
		// Errors are to be expected of a node whose files are corrupt.
		_ = errors.Join(server.Stop(0), node.Close())
		close(closed)
	}()
	select {
	case <-closed:
		return true
	case <-time.After(closePatience + cluster.Patience):
		return false
	}
}

// Validate refuses zeros, which a node would take for its defaults.
func (c *serveCommand) Validate() error {
	values := map[string]int64{
		"shards": int64(c.Shards), "replicas": int64(c.Replicas), "cache-size": int64(c.CacheSize), "log-size": int64(c.LogSize),
		"election-timeout": int64(c.ElectionTimeout), "dead-after": int64(c.DeadAfter), "verify-every": int64(c.VerifyEvery),
	}
	for _, flag := range slices.Sorted(maps.Keys(values)) {
		if values[flag] <= 0 {
			return fmt.Errorf("--%s must be above 0", flag)
		}
	}
	return nil
}

func watchSecrets(ctx context.Context, path string, log *slog.Logger) (*secret.Ring, error) {
	ring, err := secret.Load(path)
	if err == nil {
		go ring.Watch(ctx, log)
	}
	return ring, err
}

func (c *serveCommand) apiConfig(ctx context.Context, secrets *secret.Ring, log *slog.Logger) (api http.Config, err error) {
	api.Log = log
	tokens := auth.Config{Cluster: secrets, JWKSURL: c.JWKSURL, Issuer: c.JWTIssuer, Audience: c.JWTAudience, Log: log}
	if c.JWTSecretFile != "" {
		if tokens.JWTSecret, err = watchSecrets(ctx, c.JWTSecretFile, log); err != nil {
			return api, err
		}
	}
	if api.Tokens, err = auth.NewVerifier(ctx, tokens); err == nil && c.TLSCert != "" {
		api.TLS, err = http.LoadTLS(c.TLSCert, c.TLSKey, log)
	}
	return api, err
}

func (c *serveCommand) nodeConfig(secrets *secret.Ring, log *slog.Logger) cluster.Config {
	return cluster.Config{
		Name: c.Name, Zone: c.Zone, DataDir: c.DataDir, Secrets: secrets,
		Peer: c.Peer, Gossip: c.Gossip, Advertise: c.Advertise,
		Join: c.Join, Founders: c.Founders, Shards: c.Shards, Replicas: c.Replicas,
		AwaitRestore: c.AwaitRestore, DeadAfter: time.Duration(c.DeadAfter), VerifyEvery: time.Duration(c.VerifyEvery),
		ElectionTimeout: time.Duration(c.ElectionTimeout), CacheBytes: int64(c.CacheSize), LogBytes: int64(c.LogSize), Log: log,
	}
}
