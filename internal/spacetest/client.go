package spacetest

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/synodsync/synod/internal/app"
	"github.com/synodsync/synod/internal/engine"
	"github.com/synodsync/synod/internal/fsm"
	"github.com/synodsync/synod/internal/render"
	"github.com/synodsync/synod/protocol"
)

const defaultCollection = "notes"

// Client carries out the steps of a script on a shard.
type Client struct {
	*Shard
	Space string
	token app.Token
	// cursor and next are those of the latest page that had one.
	cursor, next string
	// aliases gives short names to the ids that the server makes up.
	aliases map[string]string
	counts  map[string]int
	// candidates gives the id of each one seen, by group and mutation id.
	candidates map[[2]string]string
}

// NewClient returns a client that is the actor ana, in the space s.
func NewClient(shard *Shard) *Client {
	return &Client{
		Shard: shard, Space: "s", token: app.Token{Actor: "ana"},
		aliases: map[string]string{}, counts: map[string]int{}, candidates: map[[2]string]string{},
	}
}

func (c *Client) caller() engine.Caller { return c.Spaces.Running().Rules.Caller(c.token) }

// Do carries out one step, and returns its output. The step's lines after the
// first are its input.
func (c *Client) Do(text string) []string {
	c.tb.Helper()
	switch verb, rest, _ := strings.Cut(strings.SplitN(text, "\n", 2)[0], " "); verb {
	case "as", "in", "wait":
		c.adjust(verb, parseStep(c.tb, rest))
		return nil
	case "repeat":
		return c.repeat(rest)
	case "given":
		return c.given(rest)
	case "get", "list", "conflicts", "receipt", "replica", "pull", "hints", "projection", "spaces":
		q := c.Query(text)
		return c.showRead(q, c.Read(q))
	}
	command, problem := c.Command(text)
	if problem != nil {
		return c.showProblem(render.Problem(problem))
	}
	switch result := c.Append(command)[0].(type) {
	case nil:
		return nil
	case *fsm.Outcome:
		return c.showWrite(result.Request, render.Reply(result.Request, &result.Reply))
	default:
		c.tb.Fatalf("%s: %v", text, result)
		return nil
	}
}

func (c *Client) adjust(verb string, s *step) {
	defer s.finish()
	switch verb {
	case "as":
		c.token = app.Token{Admin: s.flag("admin"), Actor: s.shift(), Integration: s.option("integration"), Roles: s.list("roles")}
		c.token.Claims = value(s.option("claims"))
	case "in":
		c.Space = s.shift()
	case "wait":
		text := s.shift()
		if days, found := strings.CutSuffix(text, "d"); found {
			text = fmt.Sprint(24*s.number(days), "h")
		}
		duration, err := time.ParseDuration(text)
		c.must(err)
		c.Now += duration.Milliseconds()
	}
}

// counted spells out "N text", with $ standing for each number from 1 to N.
func counted(line string) (texts []string) {
	first, text, _ := strings.Cut(strings.TrimSpace(line), " ")
	n, err := strconv.Atoi(first)
	if err != nil {
		return []string{line}
	}
	for i := range n {
		texts = append(texts, strings.ReplaceAll(text, "$", strconv.Itoa(i+1)))
	}
	return texts
}

func (c *Client) repeat(line string) []string {
	var output []string
	for _, text := range counted(line) {
		output = append(output, c.Do(text)...)
	}
	return tally(output)
}

// given carries out a step that only sets the scene, and shows no more than what
// went wrong.
func (c *Client) given(text string) (unexpected []string) {
	for _, line := range c.Do(text) {
		if !strings.HasPrefix(line, "applied") {
			unexpected = append(unexpected, line)
		}
	}
	return unexpected
}

// tally sums up each run of lines that start with the same word.
func tally(lines []string) (runs []string) {
	var last string
	var n int
	for _, line := range lines {
		word, _, _ := strings.Cut(line, " ")
		if word != last {
			runs, last, n = append(runs, ""), word, 0
		}
		n++
		runs[len(runs)-1] = fmt.Sprintf("%s ×%d", word, n)
	}
	return runs
}

// Decode reads an answer's body, and fails the test if it has a member that T lacks.
func Decode[T any](s *Shard, body []byte) (decoded T) {
	s.tb.Helper()
	if err := json.Unmarshal(body, &decoded, json.RejectUnknownMembers(true)); err != nil {
		s.tb.Fatalf("%v in %.1000s", err, body)
	}
	return decoded
}

// deployment adds the next version of the app. In its input, a line "-- path"
// starts another file than app.yaml.
func (c *Client) deployment(input string) *fsm.Deployment {
	files, path := map[string]string{}, "app.yaml"
	for line := range strings.Lines(input + "\n") {
		if next, found := strings.CutPrefix(line, "-- "); found {
			path = strings.TrimSpace(next)
		} else {
			files[path] += line
		}
	}
	return &fsm.Deployment{Version: c.Spaces.Running().App.Version + 1, Files: fsm.Files(files), Epoch: Epoch}
}

// Command turns a step that writes into what the log would carry, or returns the
// problem with its body.
func (c *Client) Command(text string) (fsm.Command, *protocol.Problem) {
	line, input, _ := strings.Cut(text, "\n")
	if line == "app" {
		return fsm.Command{Deploy: c.deployment(input)}, nil
	}
	request := &engine.Request{Space: c.Space, Caller: c.caller()}
	verb, rest, _ := strings.Cut(line, " ")
	problem := c.fill(request, verb, rest+"\n"+input)
	return fsm.Command{App: c.Spaces.Running().App.Version, Request: request}, problem
}
