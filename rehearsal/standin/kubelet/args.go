package kubelet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Args is a command line, of which a stand-in reads the few flags that it acts on.
type Args []string

// Values returns what follows the last use of a flag such as "--port", up to the next flag.
func (a Args) Values(flag string) (values []string, given bool) {
	for i, arg := range slices.Backward(a) {
		if value, found := strings.CutPrefix(arg, flag+"="); found {
			return []string{value}, true
		}
		if arg == flag {
			rest := a[i+1:]
			if next := slices.IndexFunc(rest, func(s string) bool { return strings.HasPrefix(s, "-") }); next >= 0 {
				rest = rest[:next]
			}
			return rest, true
		}
	}
	return nil, false
}

// Value returns the value of a flag, or fallback.
func (a Args) Value(flag, fallback string) string {
	if values, _ := a.Values(flag); len(values) > 0 {
		return values[0]
	}
	return fallback
}

// Bool returns the value of a switch, or fallback.
func (a Args) Bool(flag string, fallback bool) bool {
	if _, given := a.Values(flag); !given {
		return fallback
	}
	return a.Value(flag, "true") != "false"
}

// Number returns the value of a numeric flag, or fallback.
func (a Args) Number(flag string, fallback int32) (int32, error) {
	text := a.Value(flag, strconv.Itoa(int(fallback)))
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s: %q is not a number", flag, text)
	}
	return int32(number), nil
}
