package game

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
)

// message is one message as the snapshot spells it. Only one that is claimed or
// added to is ever parsed.
type message []byte

// messageStart occurs in a snapshot only where a message starts: a subject has
// its quotes escaped, and a grant has no member whose value is a string.
const messageStart = `{"id":"`

func newMessage(id, subject string, contents bundle) message {
	return message(object().key("id").name(id).key("subject").quoted(subject).key("grant").bundle(contents).raw("}"))
}

func splitMessages(snapshot []byte) (messages []message) {
	rest := snapshot[len(`{"messages":[`) : len(snapshot)-len("]}")]
	for {
		end := bytes.Index(rest, []byte(","+messageStart))
		if end < 0 {
			return append(messages, rest)
		}
		messages, rest = append(messages, rest[:end]), rest[end+1:]
	}
}

func (m message) id() []byte {
	id, _, _ := bytes.Cut(m[len(messageStart):], []byte(`"`))
	return id
}

func (m message) open() (subject string, contents bundle, err error) {
	var parts struct {
		Subject string               `json:"subject"`
		Grant   jsonBundle[quantity] `json:"grant"`
	}
	if json.Unmarshal(m, &parts) != nil {
		return "", bundle{}, foreign(capMail)
	}
	return parts.Subject, parts.Grant.bundle(), nil
}

// bytes is the size of the snapshot.
func (m *mailbox) bytes() int {
	n := len(`{"messages":[]}`) + max(len(m.messages)-1, 0)
	for _, message := range m.messages {
		n += len(message)
	}
	return n
}

func (m *mailbox) find(id []byte) (int, bool) {
	return slices.BinarySearchFunc(m.messages, id, func(m message, id []byte) int { return bytes.Compare(m.id(), id) })
}

// message returns nil if there is none with this id.
func (m *mailbox) message(id string) message {
	if i, found := m.find([]byte(id)); found {
		return m.messages[i]
	}
	return nil
}

// latest returns the last message with a subject that needs no escapes, or nil.
func (m *mailbox) latest(subject string) message {
	member := text(`"subject":`).name(subject)
	for _, message := range slices.Backward(m.messages) {
		if bytes.Contains(message, member) {
			return message
		}
	}
	return nil
}

// put adds a message, or replaces the one with its id.
func (m *mailbox) put(message message) {
	i, found := m.find(message.id())
	if found {
		m.messages[i] = message
		return
	}
	m.messages = slices.Insert(m.messages, i, message)
	m.Count++
}

func (m *mailbox) remove(id string) {
	if i, found := m.find([]byte(id)); found {
		m.messages = slices.Delete(m.messages, i, i+1)
		m.Count--
	}
}
