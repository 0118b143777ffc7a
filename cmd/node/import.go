package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/synodsync/synod/client"
	"github.com/synodsync/synod/protocol"
)

const maxRefusalsShown = 20

type importCommand struct {
	Space  string      `arg:"" help:"The space."`
	File   string      `arg:"" help:"JSON Lines as export writes them, or - for standard input."`
	Remote remoteFlags `embed:""`
}

type importLine struct {
	recordLine
	number int
}

type recordName struct{ collection, entity string }

func (c *importCommand) Run(ctx context.Context, streams *console) error {
	in, name := streams.in, "standard input"
	if c.File != standardStream {
		file, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer file.Close()
		in, name = file, c.File
	}
	lines, err := readImport(in)
	if err != nil {
		return errors.New(printable(fmt.Sprintf("%s: %v; nothing was imported", name, err)))
	}
	return c.Remote.withClient(ctx, func(cluster *client.Client) error {
		im := importer{direct: cluster.Direct(c.Space), streams: streams, results: map[recordName]protocol.Result{}}
		if im.space, err = cluster.Open(c.Space, client.InMemory, client.Options{Manual: true, OnResult: im.note}); err != nil {
			return err
		}
		defer im.space.Close()
		return im.run(ctx, lines)
	})
}

// readImport checks the whole file before anything is sent.
func readImport(in io.Reader) (lines []importLine, err error) {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, 4*protocol.MaxBodyBytes)
	seen, number := map[recordName]int{}, 0
	for scanner.Scan() {
		number++
		text := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte(byteOrderMark)))
		if len(text) == 0 {
			continue
		}
		record, err := parseLine(text)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		name := recordName{record.Collection, record.Entity}
		if first := seen[name]; first != 0 {
			return nil, fmt.Errorf("line %d: %s/%s is on line %d already", number, name.collection, name.entity, first)
		}
		seen[name], lines = number, append(lines, importLine{record, number})
	}
	if err := scanner.Err(); err != nil {
		return nil, fmt.Errorf("line %d: %w", number+1, err)
	}
	return lines, nil
}

func parseLine(text []byte) (recordLine, error) {
	if bytes.IndexByte(text, 0) >= 0 {
		return recordLine{}, errors.New("is not UTF-8, but perhaps UTF-16; save the file as UTF-8")
	}
	// The version is what get and watch print besides.
	var line struct {
		recordLine
		Version int64 `json:"version"`
	}
	if err := json.Unmarshal(text, &line, json.RejectUnknownMembers(true)); err != nil {
		return recordLine{}, fmt.Errorf(`each line must be one {"collection": "…", "entity": "…", "fields": {…}}: %w`, err)
	}
	if err := protocol.CheckID(line.Collection); err != nil {
		return recordLine{}, fmt.Errorf(`"collection" %w`, err)
	}
	if err := protocol.CheckID(line.Entity); err != nil {
		return recordLine{}, fmt.Errorf(`"entity" %w`, err)
	}
	if line.Fields.Kind() != '{' {
		return recordLine{}, errors.New(`"fields" must be a JSON object`)
	}
	return line.recordLine, nil
}

// importer makes each record equal to its line, so a second run repeats nothing.
type importer struct {
	space    *client.Space
	direct   client.Direct
	streams  *console
	progress *progress
	results  map[recordName]protocol.Result
}

func (im *importer) note(write client.Write, result protocol.Result) {
	im.results[recordName{write.Collection, write.Entity}] = result
	for _, op := range write.Operations {
		_, _ = im.progress.Write(op.Value)
	}
}

func (im *importer) run(ctx context.Context, lines []importLine) error {
	if err := readSpace(ctx, im.space, im.streams); err != nil {
		return err
	}
	for _, line := range lines {
		if err := im.queue(line.recordLine); err != nil {
			return fmt.Errorf("line %d: %w; nothing was imported", line.number, err)
		}
	}
	var total int64
	for _, write := range im.space.Pending() {
		for _, op := range write.Operations {
			total += int64(len(op.Value))
		}
	}
	im.progress = newProgress(im.streams.err, "Importing", total)
	err := syncPatiently(ctx, im.space, true)
	if im.progress.clear(); err != nil {
		return fmt.Errorf("%w; run the import again to finish it", err)
	}
	for _, w := range im.space.Failed() {
		im.results[recordName{w.Collection, w.Entity}] = protocol.Result{Status: protocol.StatusRejected, Reason: w.Reason, Message: w.Message, Violations: w.Violations}
	}
	return im.report(ctx, lines)
}

func (im *importer) queue(line recordLine) error {
	record, exists := im.space.Get(line.Collection, line.Entity)
	if !exists {
		return im.space.Create(line.Collection, line.Entity, line.Fields)
	}
	var old, changed map[string]jsontext.Value
	if err := errors.Join(record.Decode(&old), json.Unmarshal(line.Fields, &changed)); err != nil {
		return err
	}
	var unset []string
	for name, value := range old {
		if wanted, kept := changed[name]; !kept {
			unset = append(unset, name)
		} else if bytes.Equal(wanted, value) {
			delete(changed, name)
		}
	}
	if len(changed)+len(unset) == 0 {
		return nil
	}
	// Strict, so that an edit made meanwhile is reported rather than left as a conflict.
	return im.space.Update(line.Collection, line.Entity, changed, client.Unset(unset...), client.Strict())
}

func (im *importer) report(ctx context.Context, lines []importLine) error {
	var written, unchanged, refused int
	for _, line := range lines {
		var err error
		result := im.results[recordName{line.Collection, line.Entity}]
		if result.Reason == protocol.CodeEntityExists {
			// The id is a deleted record's, which only a plain write can replace.
			result, err = im.direct.Put(ctx, line.Collection, line.Entity, line.Fields, -1)
		}
		switch {
		case err == nil && result.Status == protocol.StatusApplied:
			written++
			continue
		case err == nil && (result.Status == "" || result.Status == protocol.StatusNoop):
			unchanged++
			continue
		case err == nil:
			err = &protocol.Problem{Status: result.Reason.HTTPStatus(), Code: result.Reason, Detail: result.Message, Violations: result.Violations}
		}
		if refused++; refused <= maxRefusalsShown {
			fmt.Fprintln(im.streams.err, printable(fmt.Sprintf("line %d: %s/%s: %v%s", line.number, line.Collection, line.Entity, err, violations(err))))
		}
	}
	fmt.Fprintf(im.streams.out, "%d written, %d unchanged, %d refused\n", written, unchanged, refused)
	if refused > 0 {
		return fmt.Errorf("%d of %d records were refused; mend them and run the import again", refused, len(lines))
	}
	return nil
}
