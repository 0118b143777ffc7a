// Command go is a to-do list on the Go client. It adds its arguments as tasks,
// whether or not the cluster can be reached, and prints the list.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/synodsync/synod/client"
)

type task struct {
	Title string `json:"title"`
	Done  bool   `json:"done"`
}

func main() {
	nodes := flag.String("nodes", "http://127.0.0.1:7400", "the nodes' addresses, separated by commas")
	store := flag.String("store", "tasks.db", "the file for the local copy")
	secretFile := flag.String("jwt-secret-file", "", "the secret that the backend shares with the cluster")
	flag.Parse()
	secret, err := os.ReadFile(*secretFile)
	if err != nil {
		log.Fatalf("-jwt-secret-file: %v", err)
	}
	// A real backend runs elsewhere, and the app never sees the secret.
	backend := httptest.NewServer(tokenEndpoint(strings.TrimSpace(string(secret))))
	err = run(os.Stdout, strings.Split(*nodes, ","), backend.URL, *store, flag.Args())
	if backend.Close(); err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, nodes []string, backend, store string, titles []string) error {
	c, err := client.New(client.Config{Nodes: nodes, Token: tokenFrom(backend)})
	if err != nil {
		return err
	}
	space, err := c.Open("team-demo", store)
	if err != nil {
		return err
	}
	defer space.Close()

	for _, title := range titles {
		// These ids sort by time, and so does the list.
		if err := space.Create("tasks", uuid.Must(uuid.NewV7()).String(), task{Title: title}); err != nil {
			return err
		}
	}
	// An app that stays open needs no Sync. This one is about to exit.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := space.Sync(ctx); err != nil {
		fmt.Fprintf(out, "Offline, with %d to send next time.\n", len(space.Pending()))
	}
	for _, record := range space.List("tasks") {
		var t task
		if err := record.Decode(&t); err != nil {
			return err
		}
		fmt.Fprintf(out, "- %q\n", t.Title)
	}
	for _, write := range space.Failed() {
		fmt.Fprintf(out, "The server refused a task: %s\n", write.Reason)
		if err := space.Discard(write.ID); err != nil {
			return err
		}
	}
	return nil
}

// tokenFrom asks the app's backend. The client calls it again when a token expires.
func tokenFrom(backend string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, backend+"/token", nil)
		if err != nil {
			return "", err
		}
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			return "", err
		}
		defer reply.Body.Close()
		if reply.StatusCode != http.StatusOK {
			return "", fmt.Errorf("the backend answered %s", reply.Status)
		}
		token, err := io.ReadAll(reply.Body)
		return string(token), err
	}
}
