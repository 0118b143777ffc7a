package game

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/protocol"
)

// A document's private part is documentFormat, a checksum of the snapshot, and a
// row. Rules read the row, which is much faster than parsing the snapshot. The
// checksum shows up a snapshot that another app has changed since.
const (
	documentFormat = 1
	headerBytes    = 1 + crc32.Size
)

// row is the content of one capability.
type row interface {
	engine.Row
	capability() string
	// snapshot adds the members that clients see to an open object.
	snapshot(text) text
}

func encode(r row) engine.Document {
	size := r.Msgsize()
	snapshot := r.snapshot(make(text, 0, 64+2*size).raw("{")).raw("}")
	private := append(make([]byte, 0, headerBytes+size), documentFormat)
	private = binary.BigEndian.AppendUint32(private, crc32.ChecksumIEEE(snapshot))
	// Rows hold nothing that can fail to be marshalled.
	private, _ = r.MarshalMsg(private)
	return engine.Document{Snapshot: slices.Clip(snapshot), Private: slices.Clip(private)}
}

// decode reports whether the document is one that encode returned.
func decode(document engine.Document, into msgp.Unmarshaler) bool {
	if !intact(document) {
		return false
	}
	_, err := into.UnmarshalMsg(encodedRow(document))
	return err == nil
}

// sealed reports, without reading the snapshot, whether the game wrote a document.
func sealed(document engine.Document) bool {
	return len(document.Private) > headerBytes && document.Private[0] == documentFormat
}

func intact(document engine.Document) bool {
	return sealed(document) && binary.BigEndian.Uint32(document.Private[1:]) == crc32.ChecksumIEEE(document.Snapshot)
}

// encodedRow returns nothing, which decodes to an error, unless the document is sealed.
func encodedRow(document engine.Document) []byte {
	if !sealed(document) {
		return nil
	}
	return document.Private[headerBytes:]
}

// blank is also true of a capability that a script had in its policy and left empty.
func blank(document engine.Document) bool {
	return len(document.Private) == 0 && (len(document.Snapshot) == 0 || string(document.Snapshot) == "{}")
}

func foreign(capability string) error {
	return protocol.Errorf(codeForeignCapability,
		"capability %q of this space was written by an earlier app's script or by a newer Synod, and the game will not overwrite it", capability)
}
