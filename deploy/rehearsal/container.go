//go:build linux

package rehearsal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// container is what a process of a pod starts with.
type container struct {
	Network              string
	Args, Env            []string
	Mounts               []mount
	User, Group, FSGroup int
	ReadOnlyRoot         bool
}

type mount struct {
	From, To string
	ReadOnly bool
}

// newContainer waits for the pod's volumes, and gives it a network namespace.
func newContainer(api api, p *pod, address string) (*container, error) {
	if len(p.Spec.Containers) != 1 || len(p.Spec.InitContainers) > 0 || p.Spec.EnableServiceLinks {
		return nil, errors.New("the stand-in runs one container, with no service links")
	}
	var image imageConfig
	env, err := p.environment(address)
	if err := errors.Join(err, readJSON(configFile, &image), os.MkdirAll(podFolder(p), 0o755)); err != nil {
		return nil, err
	}
	ids := p.Spec.SecurityContext
	c := &container{
		Network: "p" + p.Metadata.UID[:8], Args: slices.Concat(image.Config.Entrypoint, p.container().Args), Env: slices.Concat(image.Config.Env, env),
		User: ids.RunAsUser, Group: ids.RunAsGroup, FSGroup: ids.FSGroup, ReadOnlyRoot: p.container().SecurityContext.ReadOnlyRootFilesystem,
		Mounts: []mount{{From: "/proc", To: "/proc"}, {From: podFolder(p) + "/resolv.conf", To: "/etc/resolv.conf"}},
	}
	for _, m := range p.container().VolumeMounts {
		v := p.Spec.Volumes[slices.IndexFunc(p.Spec.Volumes, func(v volume) bool { return v.Name == m.Name })]
		added := mount{To: m.MountPath, ReadOnly: m.ReadOnly || v.PersistentVolumeClaim == nil}
		if err := await(func() (err error) { added.From, err = v.provide(api, p); return err }); err != nil {
			return nil, err
		}
		c.Mounts = append(c.Mounts, added)
	}
	resolver := fmt.Sprintf("nameserver %s\nsearch %s.svc.cluster.local svc.cluster.local cluster.local\noptions ndots:5\n", hostAddress, p.Metadata.Namespace)
	inside := "-n " + c.Network + " "
	return c, errors.Join(os.WriteFile(podFolder(p)+"/resolv.conf", []byte(resolver), 0o644), ip(
		"netns add "+c.Network,
		"link add "+c.Network+" up master "+bridge+" type veth peer name eth0 netns "+c.Network,
		inside+"addr add "+address+"/16 dev eth0", inside+"link set eth0 up", inside+"link set lo up",
	))
}

func (c *container) unplug() error { return ip("link del "+c.Network, "netns del "+c.Network) }

// command starts this program again, to become args in the container.
func (c container) command(args []string) *exec.Cmd {
	c.Args = args
	encoded, _ := json.Marshal(c) // Plain values always encode.
	// `ip netns exec` also makes a mount namespace.
	command := exec.Command("ip", "netns", "exec", c.Network, fmt.Sprintf("/proc/%d/exe", os.Getpid()), string(encoded))
	command.Env = []string{stageVariable + "=container"}
	return command
}

// enterContainer returns only if it fails.
func enterContainer(encoded string) error {
	var c container
	if err := json.Unmarshal([]byte(encoded), &c); err != nil {
		return err
	}
	// A mount point is added to the root that all share, before this one is sealed.
	for _, m := range c.Mounts {
		if err := makeMountPoint(m); err != nil {
			return err
		}
	}
	for _, m := range append([]mount{{From: rootFolder, ReadOnly: c.ReadOnlyRoot}}, c.Mounts...) {
		err := syscall.Mount(m.From, rootFolder+m.To, "", syscall.MS_BIND, "")
		if err == nil && m.ReadOnly {
			err = syscall.Mount("", rootFolder+m.To, "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, "")
		}
		if err != nil {
			return fmt.Errorf("mount %s: %w", m.From, err)
		}
	}
	runtime.LockOSThread()
	if err := errors.Join(syscall.Chroot(rootFolder), os.Chdir("/"), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		syscall.Setgroups([]int{c.FSGroup}), syscall.Setgid(c.Group), syscall.Setuid(c.User),
		// The image's variables come first, and PATH is the first of those.
		os.Setenv("PATH", c.Env[0][len("PATH="):])); err != nil {
		return err
	}
	program, err := exec.LookPath(c.Args[0])
	if err != nil {
		return err
	}
	return syscall.Exec(program, c.Args, c.Env)
}

func makeMountPoint(m mount) error {
	info, err := os.Stat(m.From)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return os.MkdirAll(rootFolder+m.To, 0o755)
	default:
		return errors.Join(os.MkdirAll(filepath.Dir(rootFolder+m.To), 0o755), os.WriteFile(rootFolder+m.To, nil, 0o644))
	}
}
