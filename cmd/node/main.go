// Command node is Synod's one binary, built as synod: a cluster's node, and the
// tools to run and inspect a cluster.
//
// Every flag is also SYNOD_<FLAG> in the environment. Results go to standard
// output. A failure is one message on standard error, and exit status 1.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"
)

// errorPrefix starts the message of a command that failed.
const errorPrefix = "synod: "

// commandLine is the root of the grammar. A command's Run method may ask for
// the context.Context that a signal cancels, and for the *console.
type commandLine struct {
	Dev     devCommand     `cmd:"" help:"Run a cluster of node processes on this machine."`
	Serve   serveCommand   `cmd:"" help:"Run one node of a cluster."`
	Secret  secretCommand  `cmd:"" help:"Print a new secret."`
	Token   tokenCommand   `cmd:"" help:"Print a token signed from the cluster secret."`
	Deploy  deployCommand  `cmd:"" help:"Check an app, and have every shard run it."`
	Try     tryCommand     `cmd:"" help:"Run an app's commands on an empty space, with no cluster."`
	Get     getCommand     `cmd:"" help:"Print a record."`
	Put     putCommand     `cmd:"" help:"Create or replace a record."`
	Watch   watchCommand   `cmd:"" help:"Print a space's records, and then each change."`
	Call    callCommand    `cmd:"" help:"Run a command in a space."`
	Import  importCommand  `cmd:"" help:"Write records from JSON Lines."`
	Export  exportCommand  `cmd:"" help:"Print a space's records as JSON Lines."`
	Status  statusCommand  `cmd:"" help:"Show a cluster's nodes and shards."`
	Verify  verifyCommand  `cmd:"" help:"Check that all replicas of each shard hold the same state."`
	Drain   drainCommand   `cmd:"" help:"Move everything off a node, then remove it."`
	Backup  backupCommand  `cmd:"" help:"Write a backup of the whole cluster."`
	Restore restoreCommand `cmd:"" help:"Load a backup into a cluster with no commits."`

	// SYNOD_VERSION is a natural name for a deployment's own variable.
	Version kong.VersionFlag `env:"-" help:"Print the version."`
}

// console is a command's standard streams.
type console struct {
	in       io.Reader
	out, err io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop, and a second one ends the process.
	context.AfterFunc(ctx, stop)
	if err := run(ctx, os.Args[1:], &console{in: os.Stdin, out: os.Stdout, err: os.Stderr}); err != nil {
		fmt.Fprintln(os.Stderr, errorPrefix+err.Error())
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, streams *console) error {
	parser, err := kong.New(new(commandLine),
		kong.Name("synod"),
		kong.Description("A sync cluster in one binary."),
		kong.DefaultEnvars("SYNOD"),
		kong.Vars{"version": version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(streams.out, streams.err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(streams),
	)
	if err != nil {
		return err
	}
	command, err := parser.Parse(asFlags(args))
	if err != nil {
		return withHelpHint(err)
	}
	return command.Run()
}

// asFlags turns `help [COMMAND]` and `version` into the flags that do the work.
func asFlags(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "version":
		return slices.Concat([]string{"--version"}, args[1:])
	case args[0] != "help":
		return args
	case len(args) > 1 && (args[1] == "help" || args[1] == "version"):
		return []string{"--help"}
	}
	return slices.Concat(args[1:], []string{"--help"})
}

func withHelpHint(err error) error {
	name := "synod"
	if parseErr, ok := errors.AsType[*kong.ParseError](err); ok && parseErr.Context != nil {
		if selected := parseErr.Context.Selected(); selected != nil {
			name = selected.FullPath()
		}
	}
	return fmt.Errorf("%w (see %s --help)", err, name)
}

// version is the tag or commit that the Go toolchain stamped into the binary.
func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("synod %s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
