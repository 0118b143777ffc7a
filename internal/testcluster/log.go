package testcluster

import (
	"fmt"
	"sync"
	"time"
)

const keptLogBytes = 4 << 20

// Log keeps the latest few megabytes of a node's output.
type Log struct {
	mu   sync.Mutex
	text []byte
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, p...); len(l.text) > 2*keptLogBytes {
		l.text = append(l.text[:0], l.text[len(l.text)-keptLogBytes:]...)
	}
	return len(p), nil
}

// Note adds a line about something that was done to the node.
func (l *Log) Note(event string) {
	fmt.Fprintf(l, "---- %s %s\n", time.Now().Format(time.StampMilli), event)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}
