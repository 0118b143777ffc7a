package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

const progressInterval = 200 * time.Millisecond

// progress counts bytes, and shows the count on one line of a terminal. Anywhere
// else it shows nothing.
type progress struct {
	terminal    io.Writer
	verb        string
	done, total int64
	shown       time.Time
}

// newProgress takes a total of 0 if it is not known.
func newProgress(out io.Writer, verb string, total int64) *progress {
	p := &progress{terminal: io.Discard, verb: verb, total: total}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.terminal = out
	}
	return p
}

func (p *progress) Write(data []byte) (int, error) {
	p.done += int64(len(data))
	if time.Since(p.shown) >= progressInterval {
		p.shown = time.Now()
		fmt.Fprintf(p.terminal, "\r\x1b[K%s %s", p.verb, megabytes(p.done))
		if p.total > 0 {
			fmt.Fprintf(p.terminal, " of %s (%d%%)", megabytes(p.total), 100*p.done/p.total)
		}
	}
	return len(data), nil
}

func (p *progress) clear() { fmt.Fprint(p.terminal, "\r\x1b[K") }

func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20)) }
