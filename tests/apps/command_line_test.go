//go:build unix

package apps

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/synodsync/synod/internal/expect"
	"github.com/synodsync/synod/internal/secret"
	"github.com/synodsync/synod/internal/testcluster"
	"github.com/synodsync/synod/internal/testcluster/must"
	"github.com/synodsync/synod/internal/testcluster/process"
	"github.com/synodsync/synod/protocol"
)

// synod returns what a run printed, and a last line if it failed.
func synod(t *testing.T, args ...string) string {
	t.Helper()
	output, err := process.Command(t.Context(), append([]string{process.Binary(t)}, args...)...).CombinedOutput()
	if err != nil {
		return fmt.Sprint(string(output), err)
	}
	return string(output)
}

// save replaces each file whole, so that a busy machine shows no half of one.
func save(t *testing.T, dir string, app files) string {
	t.Helper()
	for name, text := range app {
		path := filepath.Join(dir, name)
		expect.Must(t, os.WriteFile(path+".new", []byte(text), 0o600), os.Rename(path+".new", path))
	}
	return dir
}

func TestDeploy(t *testing.T) {
	// The build comes first, so that no idle cluster waits on it.
	t.Parallel()
	expect.Equal(t, "--check", synod(t, "deploy", samples+"team", "--check"), "The app in "+samples+"team is valid.\n")
	c := testcluster.Start(t, testcluster.Options{Nodes: 1})
	tokenFile := filepath.Join(save(t, t.TempDir(), files{"token": c.AdminToken()}), "token")
	deployDir := func(dir string) string {
		return synod(t, "deploy", dir, "--url", c.URLs()[0], "--token-file", tokenFile)
	}

	team := sample(t, "team")
	expect.Contains(t, deployDir(samples+"game"), "Every shard runs version 1 of the app.")
	expect.Contains(t, deployDir(samples+"team"), "Every shard runs version 2 of the app.")
	expect.Contains(t, deployDir(save(t, t.TempDir(), onWindows(team))), "Every shard runs version 2 of the app.")
	expect.Contains(t, deployDir(save(t, t.TempDir(), team.replacing("views:", "veiws:"))), "app.yaml:17: ", "veiws", "exit status 1")
	expect.Contains(t, deployDir(t.TempDir()), "app.yaml", "exit status 1")
	expect.Equal(t, "the app", deployed(t, c.Client, 0), protocol.App{Version: 2, Files: team})
}

func TestTry(t *testing.T) {
	t.Parallel()
	const reserve, seat = "seats/reserve", `{"seat": "A1"}`
	expect.Contains(t, synod(t, "try", samples+"team", "--actor", "ana", reserve, seat, reserve, seat),
		"seats/reserve: 200", `"sold": 1`, `"holder": "ana"`, "seats/reserve: 422", "seat_taken")
	expect.Contains(t, synod(t, "try", samples+"game", "shop/purchase", `{"offer": "potion_pack"}`, "player/sync", `{"capabilities": ["pity"]}`, "player/sync"),
		"shop/purchase: 200", `"amount": 900`, "player/sync: 200", `"capability": "pity"`, `"capability": "stamina"`)
	expect.Contains(t, synod(t, "try", samples+"team", reserve, "{}"), "seat", "invalid_request", "exit status 1")

	faulty := sample(t, "team").replacing(`return {"seat": seat}`, "print(seat)\n    return 1 // 0")
	expect.Contains(t, synod(t, "try", save(t, t.TempDir(), faulty), reserve, seat), "print: A1", "seats.star:9", "division by zero", "exit status 1")
}

func TestDevDeploysOnEverySave(t *testing.T) {
	t.Parallel()
	team := sample(t, "team")
	binary, dir, appDir := process.Binary(t), t.TempDir(), save(t, t.TempDir(), team)
	ports, err := process.ReservePorts(1)
	expect.Must(t, err)
	t.Cleanup(ports.Release)

	var output testcluster.Log
	dev := process.Command(t.Context(), binary, "dev", "--nodes", "1", "--dir", dir, "--port", strconv.Itoa(ports.First), "--app", appDir)
	dev.Stdout, dev.Stderr = &output, &output
	dev.Cancel = func() error { return dev.Process.Signal(syscall.SIGINT) }
	expect.Must(t, dev.Start())
	t.Cleanup(func() {
		// It reports that the test's context has ended.
		if _ = dev.Wait(); t.Failed() {
			t.Log(output.String())
		}
	})
	must.AwaitLog(t, &output, "version 1 of the app", 1)
	key, err := os.ReadFile(filepath.Join(dir, "secret"))
	expect.Must(t, err)
	c := testcluster.NewClient(secret.Of(strings.TrimSpace(string(key))), func() []string { return []string{fmt.Sprint("http://127.0.0.1:", ports.First)} }, nil)
	defer c.CloseIdleConnections()

	edited := team.replacing(`{"seat": seat}`, `{"booked": seat}`)
	save(t, appDir, edited)
	must.AwaitLog(t, &output, "version 2 of the app", 1)
	expect.Equal(t, "the result", string(must.Call[protocol.Envelope](t, c, 0, commanding(space, "seats/reserve", "key", `{"seat": "A1"}`)).Result), `{"booked":"A1"}`)

	save(t, appDir, edited.replacing(`"booked": seat`, `"booked": chair`))
	must.AwaitLog(t, &output, "Not deployed: seats.star:8", 1)
	expect.Equal(t, "after a broken save", deployed(t, c, 0), protocol.App{Version: 2, Files: edited})

	save(t, appDir, team)
	must.AwaitLog(t, &output, "version 3 of the app", 1)
	expect.Equal(t, "complaints", strings.Count(output.String(), "Not deployed"), 1)
}
