package main

import (
	"fmt"
	"strconv"

	"github.com/goccy/go-json"
)

func appendFieldName(dst []byte, number int) []byte {
	return strconv.AppendInt(append(dst, "field"...), int64(number), 10)
}

// wideRecords decodes a page of a first sync, and joins each record's fields into one value.
func wideRecords(body []byte) ([]record, error) {
	var page struct {
		Records []struct {
			Entity string            `json:"entity"`
			Fields map[string]string `json:"fields"`
		} `json:"records"`
	}
	if err := json.Unmarshal(body, &page); err != nil {
		return nil, err
	}
	records := make([]record, len(page.Records))
	var name []byte
	for i, r := range page.Records {
		records[i].entity = r.Entity
		for number := range len(r.Fields) {
			name = appendFieldName(name[:0], number)
			value, found := r.Fields[string(name)]
			if !found {
				return nil, fmt.Errorf("record %s lacks %s", r.Entity, name)
			}
			records[i].value = append(records[i].value, value...)
		}
	}
	return records, nil
}
