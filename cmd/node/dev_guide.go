package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
)

// samplePush is the same on every run, so that pasting it again is a replay
// and returns the first result.
const samplePush = `{"mutations":[{"id":"hello-1","replica":"terminal","sequence":1,` +
	`"collection":"notes","entity":"hello","kind":"create",` +
	`"operations":[{"op":"set","field":"title","value":"Hello, Synod"}]}]}`

// printGuide writes once, so that no node's output lands inside a command.
func (c *devCluster) printGuide(ownApp bool) {
	var b strings.Builder
	fmt.Fprintf(&b, "\nSynod is ready. Its data and an admin token are in %s.\n\n", c.folder.path)
	for _, node := range c.nodes {
		fmt.Fprintf(&b, "  %s  %s  pid %d\n", node.name, node.url(), node.process.pid)
	}

	if runtime.GOOS == "windows" {
		fmt.Fprint(&b, "\nThe commands below are for a POSIX shell, such as Git Bash.\n")
	}
	writer, reader := c.nodes[0], c.nodes[1%len(c.nodes)]
	tokenFile := shellQuote(c.folder.tokenFile())
	curl := `curl -H "Authorization: Bearer $(cat ` + tokenFile + `)"`
	if ownApp {
		// The app may well refuse the sample note.
		fmt.Fprintf(&b, "\nList the app's commands, and follow a space:\n\n  %s %s/v1/commands\n\n", curl, writer.url())
		fmt.Fprintf(&b, "  %s -N -H 'Accept: text/event-stream' %s/v1/spaces/demo/pull\n", curl, reader.url())
	} else {
		fmt.Fprintf(&b, "\nPush a note to %s, then read it from %s:\n\n", writer.name, reader.name)
		fmt.Fprintf(&b, "  %s %s/v1/spaces/demo/push -d %s\n\n", curl, writer.url(), shellQuote(samplePush))
		fmt.Fprintf(&b, "  %s %s/v1/spaces/demo/records/notes/hello\n", curl, reader.url())
	}
	fmt.Fprintf(&b, "\nSee the nodes and shards:\n\n  %s status --url %s --token-file %s\n",
		shellQuote(c.executable), writer.url(), tokenFile)
	fmt.Fprintf(&b, "\nOr open the console at %s/console/ and paste the token from %s.\n", writer.url(), tokenFile)

	victim := c.nodes[len(c.nodes)-1]
	outcome := "and the others carry on"
	if len(c.nodes) < 3 {
		outcome = "though it takes --nodes 3 to carry on without one"
	}
	fmt.Fprintf(&b, "\nKill %s, %s:\n\n  %s\n", victim.name, outcome, killCommand(victim.process.pid))
	fmt.Fprint(&b, "\nEnter restarts stopped nodes. Ctrl-C stops them all.\n\n")
	fmt.Fprint(c.streams.out, b.String())
}

func (c *devCluster) printStopped(node *devNode, cause string) {
	others := "No node is running."
	if slices.ContainsFunc(c.nodes, func(other *devNode) bool { return other.process != nil }) {
		others = "The others keep running."
	}
	words := c.serveCommandLine(node)
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	fmt.Fprintf(c.streams.out, "\n%s stopped (%s). %s To bring it back, press Enter here, or run:\n\n  %s\n\n",
		node.name, cause, others, strings.Join(words, " "))
}

func killCommand(pid int) string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("taskkill -F -PID %d", pid)
	}
	return fmt.Sprintf("kill -9 %d", pid)
}

// shellQuote makes word one literal word of a POSIX shell.
func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/.,:_-"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
