// Bench measures Synod beside its peers, and prints Markdown tables.
//
// Every figure comes from a fresh cluster of processes on loopback, on
// the system's own defaults, and counts only if everything that was
// acknowledged is read back unchanged.
//
// A system implements the interfaces of system.go and is listed there. A
// workload is written against them and is listed in groups.go.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
)

func main() {
	err := run(os.Args[1:])
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) > 0 && args[0] == etcdNodeCommand {
		return serveEtcd(args[1:])
	}
	if len(args) > 0 && args[0] == natsNodeCommand {
		return serveNATS(args[1:])
	}
	p, err := parsePlan(args, os.Stderr)
	if err != nil {
		return err
	}
	if err := checkDisk(p.dir); err != nil {
		return err
	}
	saved, err := loadRows(p.figuresFile)
	if err != nil {
		return err
	}
	// The load takes memory rather than the nodes' cores. The peers' clients gain most.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(3 << 30)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	// Rows that were finished before a failure are still worth having.
	measured, err := p.measure(ctx, log.New(os.Stderr, "", log.Ltime))
	return errors.Join(err, p.report(os.Stdout, saved, measured))
}
