package process

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// PeakMemory returns the most memory that the node's process has had resident, in bytes.
func (n *Node) PeakMemory() (int64, error) {
	c := n.child()
	if !c.running() {
		return 0, errors.New("the node is not running")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10, err
}
