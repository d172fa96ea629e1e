package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/gkegpu/gkegpu/rehearsal/tools"
)

// passphrase protects only dummy secrets.
const passphrase = "rehearsal"

// isolatedEnv drops whatever could lead a tool to the user's own login, stacks, clusters or
// credentials, and points each tool at the session's folder instead.
func (s *Session) isolatedEnv(inherited []string) []string {
	env := slices.DeleteFunc(slices.Clone(inherited), func(variable string) bool {
		return slices.ContainsFunc(
			[]string{"PULUMI_", "KUBE", "HELM_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_"},
			func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	return slices.Concat(env, tools.GoEnv(), []string{
		"PATH=" + s.path("bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"PULUMI_HOME=" + s.path("pulumi"),
		"PULUMI_BACKEND_URL=file://" + s.Dir,
		"PULUMI_CONFIG_PASSPHRASE=" + passphrase,
		// A real gcp plugin on PATH would otherwise be preferred to the stand-in.
		"PULUMI_IGNORE_AMBIENT_PLUGINS=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		"PULUMI_SKIP_UPDATE_CHECK=true",
		// The Kubernetes provider that builds from source is older than the SDK asks for.
		"PULUMI_DEV=true",
		"KUBECONFIG=" + s.Kubeconfig(),
		"KUBECACHEDIR=" + s.path("kubectl"),
		"KUBERC=off",
		"HELM_CACHE_HOME=" + s.path("helm"),
		"HELM_CONFIG_HOME=" + s.path("helm"),
		"HELM_DATA_HOME=" + s.path("helm"),
		"CLOUDSDK_CONFIG=" + s.path("gcloud"),
	})
}

// pulumiScript gives the throwaway stack its stack file, which is outside the project. Stacks that
// are named with --stack, and other projects, keep their own. TMPDIR is for the Kubernetes provider,
// which leaves copies of its kubeconfig there.
const pulumiScript = `stack=%[1]s previous=
for argument; do
	case $previous in -s | --stack) stack=$argument ;; esac
	case $argument in --stack=*) stack=${argument#*=} ;; esac
	previous=$argument
done
case ${stack##*/}:$(pwd -P)/ in %[1]s:%[2]s/*) export PULUMI_OPTION_CONFIG_FILE=%[3]s ;; esac
export TMPDIR=%[4]s
exec %[5]s "$@"`

// installCommands fills the folder that comes first on the session's PATH.
func (s *Session) installCommands() error {
	credential := fmt.Sprintf(
		`{"apiVersion":"client.authentication.k8s.io/v1beta1","kind":"ExecCredential","status":{"token":%q}}`, s.token)
	quote := shellquote.Join
	return errors.Join(
		writeScript(s.path("bin", "gke-gcloud-auth-plugin"),
			"# A stand-in: it prints the local cluster's token.\necho "+quote(credential)),
		writeScript(s.path("bin", "pulumi"),
			fmt.Sprintf(pulumiScript, StackName, quote(s.ProjectDir), quote(s.ConfigFile()), quote(s.Dir), quote(s.Tools.Pulumi))),
		os.Symlink(s.Tools.Kubectl, s.path("bin", "kubectl")),
	)
}

// Command prepares a command that runs in the project directory, with pulumi and kubectl pointed
// at the local cloud. It gets a process group of its own, which is interrupted when ctx ends.
func (s *Session) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	if own := s.path("bin", name); filepath.Base(name) == name && isFile(own) {
		name = own
	}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = s.ProjectDir
	cmd.Env = slices.Concat(s.env, []string{"PWD=" + s.ProjectDir})
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	cmd.WaitDelay = 3 * time.Second
	return cmd
}

// Run runs a command and returns its standard output. An error carries both of its streams.
func (s *Session) Run(ctx context.Context, name string, args ...string) (string, error) {
	return tools.Output(s.Command(ctx, name, args...))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func writeScript(path, body string) error {
	// A process forked while the file is open would hold it open for writing, and until that one
	// had started its own program the script could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return writeFile(path, "#!/bin/sh\n"+body+"\n", 0o700)
}
