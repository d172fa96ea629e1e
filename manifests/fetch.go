package manifests

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Remote is a manifest on the web.
type Remote struct {
	URL *url.URL
	// SHA256 is the digest that the text must have, in hex. Any text will do when it is empty.
	SHA256  string
	Timeout time.Duration
}

// Name is the address without the parts that may hold a credential.
func (r Remote) Name() string {
	return (&url.URL{Scheme: r.URL.Scheme, Host: r.URL.Host, Path: r.URL.Path}).String()
}

// Fetch downloads the manifest.
func (r Remote) Fetch(ctx context.Context) (File, *Error) {
	file, place := File{Name: r.Name(), Dialect: DialectOf(r.URL.Path)}, Place{File: r.Name()}
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	var err error
	file.Text, err = r.get(ctx)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err // without the full address
	}
	sum := sha256.Sum256(file.Text)
	switch digest := hex.EncodeToString(sum[:]); {
	case errors.Is(err, errNoRoom):
		return file, place.tooLarge("this is")
	case errors.Is(err, context.DeadlineExceeded):
		return file, place.fail("the download did not finish in "+r.Timeout.String(), "try again, or raise the source's timeout")
	case err != nil:
		return file, place.fail("the download failed: "+err.Error(), "correct the address, or save the file in the project")
	case r.SHA256 != "" && !strings.EqualFold(r.SHA256, digest):
		return file, place.fail(fmt.Sprintf("its SHA-256 is %s, not %s", digest, r.SHA256), "review what changed, then update sha256")
	}
	return file, nil
}

func (r Remote) get(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch {
	case response.StatusCode != http.StatusOK:
		return nil, errors.New("the server answered " + response.Status)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return nil, errors.New("this is a web page, not the raw file")
	case response.ContentLength > MaxBytes:
		return nil, errNoRoom
	}
	text := boundedBuffer{room: MaxBytes}
	_, err = io.Copy(&text, response.Body)
	return text.text.Bytes(), err
}
