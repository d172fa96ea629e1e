package tools

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
)

// Checkout returns the root of the gkegpu checkout that holds the running program or, failing
// that, the working directory.
func Checkout() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if program, err = filepath.EvalSymlinks(program); err != nil {
		return "", err
	}
	workingDir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for _, dir := range []string{filepath.Dir(program), workingDir} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if exists(filepath.Join(dir, "rehearsal", "tools", "pulumi", "go.mod")) {
				return dir, nil
			}
		}
	}
	return "", errors.New("a rehearsal needs the gkegpu checkout: run it as bin/rehearse, or from inside the checkout")
}

// GoEnv returns the variables that make the go command compile as it compiled the running
// program. With any other flags it would miss the build cache and compile the SDKs again.
func GoEnv() []string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return nil
	}
	var env []string
	flags := []string{os.Getenv("GOFLAGS"), "-buildvcs=false"}
	for _, setting := range info.Settings {
		switch setting.Key {
		case "CGO_ENABLED":
			env = append(env, setting.Key+"="+setting.Value)
		case "-gcflags", "-trimpath":
			flags = append(flags, "'"+setting.Key+"="+setting.Value+"'")
		}
	}
	return append(env, "GOFLAGS="+strings.TrimSpace(strings.Join(flags, " ")))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
