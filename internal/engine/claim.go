package engine

import (
	"hash/crc32"
	"strconv"
	"strings"
)

// Claims on mutation ids are markers in a few hidden spaces, so that they are
// routed, pruned and moved like any other data. No user can name such a space,
// since its name is not UTF-8, and it sorts after every name that is.
const (
	HiddenPrefix = "\xff"
	claimSpaces  = 64
)

// ClaimSpace returns the hidden space that holds the claim on a mutation id.
func ClaimSpace(id string) string {
	return HiddenPrefix + "claims-" + strconv.Itoa(int(crc32.ChecksumIEEE([]byte(id))%claimSpaces))
}

func hidden(space string) bool { return strings.HasPrefix(space, HiddenPrefix) }

// claim reserves or renews each id, and returns those that another space holds.
func (r *run) claim(claim *Claim) (foreign []string) {
	owner := digest(nil).text("space").text(claim.Space).sum()
	for _, id := range claim.IDs {
		if marker := get[Marker](r.state, named(TableMarker, id)); marker != nil && marker.Fingerprint != owner {
			foreign = append(foreign, id)
			continue
		}
		r.remember(id, owner, true, nil)
	}
	return foreign
}
