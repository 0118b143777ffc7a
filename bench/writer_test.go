package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
)

func TestIDsTurnBackIntoNumbers(t *testing.T) {
	for _, s := range []shape{{}, {randomIDs: true}} {
		id := s.id(entityID, 7, 123)
		if writer, number, ok := s.parseID(entityID, id); writer != 7 || number != 123 || !ok {
			t.Errorf("%s gave %d, %d, %t", id, writer, number, ok)
		}
		for _, foreign := range []string{"", id + "x", "w7-0123", "w7-0", shape{randomIDs: true}.id(mutationID, 7, 123)} {
			if _, _, ok := s.parseID(entityID, foreign); ok {
				t.Errorf("%+v took %q for the id of a record", s, foreign)
			}
		}
	}
}

func TestRandomIDsHaveNoOrder(t *testing.T) {
	firsts := map[byte]bool{}
	for number := range 200 {
		firsts[shape{randomIDs: true}.id(entityID, 0, number)[0]] = true
	}
	if len(firsts) != 16 {
		t.Errorf("the ids begin with %d of the 16 digits", len(firsts))
	}
}

func TestReadBackSeesALostUpdate(t *testing.T) {
	for name, s := range map[string]shape{
		"whole values": {randomIDs: true, records: 2},
		"one field":    {records: 2, fields: 4, valueBytes: 32},
	} {
		c := &memoryClient{}
		w := s.writer(0, "s", c)
		if err := errors.Join(w.write(t.Context(), 13), readBack(t.Context(), []*writer{w})); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		w.acknowledged++
		if readBack(t.Context(), []*writer{w}) == nil {
			t.Errorf("%s: an update was lost unnoticed", name)
		}
	}
}

func TestOnlyAnUnknownOutcomeMakesARepeat(t *testing.T) {
	type sent struct {
		sequence int
		repeat   bool
	}
	tooMany, unknown := statusError{status: http.StatusTooManyRequests}, statusError{status: http.StatusGatewayTimeout}
	w := newWriter(0, "s", nil)
	var got []sent
	for _, outcome := range []error{tooMany, unknown, tooMany, nil, nil} {
		_ = w.send(t.Context(), 2, func(_ context.Context, b batch) error {
			got = append(got, sent{b.sequence, b.repeat})
			return outcome
		})
	}
	if want := []sent{{1, false}, {1, false}, {1, true}, {1, true}, {3, false}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
