package peer

import (
	"context"
	"sync"
	"time"
)

// goodbyePatience is how long a closing node waits for a caller to hang up.
const goodbyePatience = time.Second

// admission lets a connection's calls in until the network closes.
type admission struct {
	mu       sync.Mutex
	closed   bool
	handlers sync.WaitGroup
}

// run starts a handler, unless the door is closed.
func (a *admission) run(handler func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.closed {
		a.handlers.Go(handler)
	}
}

func (a *admission) closeAndWait() {
	a.mu.Lock()
	a.closed = true
	a.mu.Unlock()
	a.handlers.Wait()
}

// sayGoodbye follows the reply to every call that was handled. So the caller
// knows that those still waiting were not, and may send them elsewhere.
func sayGoodbye(c *conn, calls *admission) {
	calls.closeAndWait()
	ctx, cancel := context.WithTimeout(context.Background(), goodbyePatience)
	defer cancel()
	if c.send(ctx, frame{kind: kindGoodbye}) != nil {
		return
	}
	select {
	case <-c.closed:
	case <-ctx.Done():
	}
}
