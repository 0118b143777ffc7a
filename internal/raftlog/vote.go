package raftlog

import (
	"encoding/binary"
	"fmt"
)

// The names under which raft keeps its term and its vote.
const (
	raftTerm          = "CurrentTerm"
	raftVoteTerm      = "LastVoteTerm"
	raftVoteCandidate = "LastVoteCand"
)

// A term is stored as 8 bytes, and a vote as its term followed by its candidate.
const (
	termName = "term"
	voteName = "vote"
)

// Term returns the latest term stored.
func (l *Log) Term() (uint64, error) { return l.GetUint64([]byte(raftTerm)) }

// SetTerm stores the term.
func (l *Log) SetTerm(term uint64) error { return l.set(termName, term, nil) }

// SetUint64 implements [raft.StableStore]. raft writes a vote's term and then its
// candidate. A crash between the two must not pair the new term with the old
// candidate, so the term waits here and both are stored by Set.
func (l *Log) SetUint64(name []byte, value uint64) error {
	switch string(name) {
	case raftTerm:
		return l.SetTerm(value)
	case raftVoteTerm:
		l.voteTerm = value
		return nil
	}
	return unknownName(name)
}

// Set implements [raft.StableStore].
func (l *Log) Set(name, candidate []byte) error {
	if string(name) != raftVoteCandidate {
		return unknownName(name)
	}
	return l.set(voteName, l.voteTerm, candidate)
}

// GetUint64 implements [raft.StableStore].
func (l *Log) GetUint64(name []byte) (term uint64, err error) {
	switch string(name) {
	case raftTerm:
		term, _, err = l.load(termName)
	case raftVoteTerm:
		term, _, err = l.load(voteName)
	default:
		err = unknownName(name)
	}
	return term, err
}

// Get implements [raft.StableStore].
func (l *Log) Get(name []byte) ([]byte, error) {
	if string(name) != raftVoteCandidate {
		return nil, unknownName(name)
	}
	_, candidate, err := l.load(voteName)
	return candidate, err
}

func unknownName(name []byte) error { return fmt.Errorf("raft keeps an unknown value, %q", name) }

func (l *Log) set(name string, term uint64, rest []byte) error {
	value := append(binary.BigEndian.AppendUint64(nil, term), rest...)
	if err := l.write(func() error { return l.store.Set([]byte(name), value) }); err != nil {
		// raft panics if it cannot store a term. The node has been told to stop.
		select {}
	}
	return nil
}

func (l *Log) load(name string) (term uint64, rest []byte, err error) {
	value, err := l.store.Get([]byte(name))
	if err != nil || len(value) < 8 {
		return 0, nil, l.watchdog.check(err)
	}
	return binary.BigEndian.Uint64(value), value[8:], nil
}
