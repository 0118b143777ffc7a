package query

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"strconv"
	"strings"
)

// cursorFormat is the version of a cursor's encoding. Clients store cursors.
const cursorFormat = 1

// cursor is a reader's place in a space's feed. It grants nothing: each page is
// judged by the token that asks for it.
type cursor struct {
	epoch int64
	// through is the commit after which the feed goes on.
	through int64
	// seen is the latest commit that the pages so far reflect. A first sync and
	// the read rule both look past through, so no older state may go on from here.
	seen int64
	// reader and rules sum up the scope; rules was worked out under version app.
	app           int64
	reader, rules uint64
	// place, during a first sync, is where the last page of records ended.
	place string
}

// The checksum covers the space's name, so a cursor fits one space only.
func cursorSum(space string, data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(space)), crc32.IEEETable, data)
}

func (c *cursor) format(space string) string {
	data := append(make([]byte, 0, 64+len(c.place)), cursorFormat)
	for _, n := range [...]int64{c.epoch, c.through, c.seen - c.through, c.app} {
		data = binary.AppendUvarint(data, uint64(n))
	}
	data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, c.reader), c.rules)
	data = append(data, c.place...)
	return base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, cursorSum(space, data)))
}

func parseCursor(space, text string) (c cursor, ok bool) {
	const sumBytes, scopeBytes, maxNumber = 4, 16, 1 << 60
	data, err := base64.RawURLEncoding.Strict().DecodeString(text)
	if err != nil || len(data) <= sumBytes || data[0] != cursorFormat {
		return c, false
	}
	data, sum := data[:len(data)-sumBytes], data[len(data)-sumBytes:]
	if binary.BigEndian.Uint32(sum) != cursorSum(space, data) {
		return c, false
	}
	data = data[1:]
	for _, number := range [...]*int64{&c.epoch, &c.through, &c.seen, &c.app} {
		n, size := binary.Uvarint(data)
		if size <= 0 || n > maxNumber {
			return c, false
		}
		*number, data = int64(n), data[size:]
	}
	if len(data) < scopeBytes {
		return c, false
	}
	c.seen += c.through
	c.reader, c.rules, c.place = binary.BigEndian.Uint64(data), binary.BigEndian.Uint64(data[8:]), string(data[scopeBytes:])
	return c, true
}

// parseRecent reads "last:N", the cursor from before a space's latest N commits.
func parseRecent(text string) (back int64, ok bool) {
	count, ok := strings.CutPrefix(text, "last:")
	if !ok {
		return 0, false
	}
	n, err := strconv.ParseUint(count, 10, 63)
	return int64(n), err == nil
}
