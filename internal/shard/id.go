package shard

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hashicorp/raft"
)

// ID names one replica: the node that holds it, and a number that the cluster
// gives out once. A rebuilt replica is a new one, so it cannot vote twice.
type ID struct {
	Node   string
	Number uint32
}

func (id ID) String() string { return fmt.Sprintf("%s/%d", id.Node, id.Number) }

func (id ID) serverID() raft.ServerID { return raft.ServerID(id.String()) }

// server uses the id as the address too, and leaves finding the node to each dial.
func (id ID) server(suffrage raft.ServerSuffrage) raft.Server {
	return raft.Server{Suffrage: suffrage, ID: id.serverID(), Address: raft.ServerAddress(id.String())}
}

// parseID returns the zero ID for what String did not write, such as "".
func parseID(id raft.ServerID) ID {
	node, digits, _ := strings.Cut(string(id), "/")
	number, err := strconv.ParseUint(digits, 10, 32)
	if err != nil {
		return ID{}
	}
	return ID{Node: node, Number: uint32(number)}
}

// Members is the Raft configuration of a new group.
func Members(voters, learners []ID) raft.Configuration {
	var members raft.Configuration
	for _, id := range voters {
		members.Servers = append(members.Servers, id.server(raft.Voter))
	}
	for _, id := range learners {
		members.Servers = append(members.Servers, id.server(raft.Nonvoter))
	}
	return members
}
