package game

import (
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

const (
	overflowSubject = "Items that did not fit"
	maxSubjectBytes = 1024
	// crowdedBytes is where a mailbox stops taking new messages. The rest of a
	// capability's limit is kept for items that do not fit, which are never
	// refused: it holds a message with every item of the largest catalog.
	crowdedBytes = protocol.MaxRecordBytes / 2
)

// checkMailbox refuses what could bring more mail to a full mailbox. It reads
// none of the messages.
func (t *turn) checkMailbox() error {
	document := t.tx.Load(capMail)
	var box mailbox
	if _, err := box.UnmarshalMsg(encodedRow(document)); err != nil {
		return foreign(capMail)
	}
	if box.Count >= t.catalog.mailCapacity || len(document.Snapshot) >= crowdedBytes {
		return engine.Refuse(codeMailboxFull, "the mailbox is full, so some of its messages must be claimed first")
	}
	return nil
}

func (t *turn) mailbox() *mailbox {
	box := edit[mailbox](t)
	if box.messages == nil && box.Count > 0 {
		box.messages = splitMessages(t.tx.Load(capMail).Snapshot)
	}
	return box
}

// mailOverflow puts items in the command's one message.
func (t *turn) mailOverflow(items tally) error {
	box := t.mailbox()
	if t.mailID == "" && box.bytes() >= crowdedBytes {
		// There is no room for another message, so an earlier one takes the items.
		if earlier := box.latest(overflowSubject); earlier != nil && t.topUp(box, earlier, items) == nil {
			t.mailID = string(earlier.id())
			return nil
		}
	}
	if own := box.message(t.mailID); own != nil {
		return t.topUp(box, own, items)
	}
	t.mailID = t.tx.NewID()
	box.put(newMessage(t.mailID, overflowSubject, bundle{Items: items}))
	return nil
}

func (t *turn) topUp(box *mailbox, m message, items tally) error {
	t.charge(parseWeight * len(m))
	subject, contents, err := m.open()
	if err != nil {
		return err
	}
	contents.Items.addAll(items, 1)
	if err := contents.checkRange(); err != nil {
		return err
	}
	box.put(newMessage(string(m.id()), subject, contents))
	return nil
}

type claimMailIntent struct {
	ID id `json:"id"`
}

func (t *turn) claimMail(intent *claimMailIntent) (text, error) {
	box, mailID := t.mailbox(), string(intent.ID)
	m := box.message(mailID)
	if m == nil {
		return nil, engine.Refuse(codeUnknownMail, "the mailbox has no message %s", mailID)
	}
	subject, contents, err := m.open()
	if err != nil {
		return nil, err
	}
	o, err := t.receive(contents)
	switch {
	case err != nil:
		return nil, err
	case len(o.mailed) == 0:
		box.remove(mailID)
	case o.granted.empty():
		return nil, engine.Refuse(codeInventoryFull, "nothing in message %s fits in the inventory", mailID)
	default:
		box.put(newMessage(mailID, subject, bundle{Items: o.mailed}))
	}
	return object().outcome(o).raw("}"), nil
}

type sendMailIntent struct {
	Subject string                `json:"subject"`
	Grant   *jsonBundle[quantity] `json:"grant"`
}

func (t *turn) sendMail(intent *sendMailIntent) (text, error) {
	if len(intent.Subject) > maxSubjectBytes {
		return nil, malformed("/subject in the intent has %d bytes, and the limit is %d", len(intent.Subject), maxSubjectBytes)
	}
	contents, err := t.readGrant(intent.Grant)
	if err != nil {
		return nil, err
	}
	if err := contents.checkRange(); err != nil {
		return nil, err
	}
	box, mailID := t.mailbox(), t.tx.NewID()
	if box.bytes() >= crowdedBytes {
		return nil, protocol.Errorf(protocol.CodeTooLarge, "the mailbox has reached its limit of %d bytes", crowdedBytes)
	}
	box.put(newMessage(mailID, intent.Subject, contents))
	return object().key("id").name(mailID).raw("}"), nil
}
