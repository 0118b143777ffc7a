package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// rulesManifest has every kind of check, and each reads the token or the record.
const rulesManifest = `access: 'space.startswith("bench-") and space != "bench-closed" and auth.actor in ("writer", "reader")'
collections:
  items:
    schema:
      required: [value]
      additionalProperties: false
      properties:
        value: {type: string, minLength: 16, maxLength: 1000, pattern: '^[A-Za-z0-9+/]+$'}
    read: 'auth.actor == "writer" or not record["value"].startswith("hiddenFromTheReader")'
    write: 'auth.actor == "writer" and (new == None or not new["value"].startswith("forbiddenToTheWriter"))'
`

func withRules(w workload) workload {
	run := w.run
	w.run = func(ctx context.Context, t *trial) (float64, error) {
		if err := t.synod().deploy(ctx, map[string]string{"app.yaml": rulesManifest}); err != nil {
			return 0, err
		}
		value, err := run(ctx, t)
		if err != nil {
			return 0, err
		}
		return value, checkRulesBite(ctx, t)
	}
	return w
}

// checkRulesBite fails unless each rule, and the schema, refuses what it should.
func checkRulesBite(ctx context.Context, t *trial) error {
	opened, err := t.connect(ctx, 0)
	if err != nil {
		return err
	}
	c := opened.(*synodClient)
	put := func(space, value string) error {
		return c.conn.call(ctx, http.MethodPut, "/v1/spaces/"+space+"/records/items/probe", c.tokens.writer, []byte(`{"value":"`+value+`"}`), nil)
	}
	const open, closed, hidden = spacePrefix + "probe", spacePrefix + "closed", "hiddenFromTheReader"
	if err := put(open, hidden); err != nil {
		return err
	}
	_, readErr := c.read(ctx, open, "probe")
	return errors.Join(
		checkRefused("access rule", put(closed, hidden), http.StatusForbidden),
		checkRefused("read rule", readErr, http.StatusNotFound),
		checkRefused("write rule", put(open, "forbiddenToTheWriter"), http.StatusForbidden),
		checkRefused("schema", put(open, "short"), http.StatusUnprocessableEntity),
	)
}

func checkRefused(check string, err error, want int) error {
	if statusOf(err) != want {
		return errors.Join(fmt.Errorf("the %s did not give status %d", check, want), err)
	}
	return nil
}
