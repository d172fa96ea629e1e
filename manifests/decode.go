package manifests

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	strictjson "sigs.k8s.io/json"
)

// Limits of one source. Its text, and what its templates and aliases expand to, may each be MaxBytes.
const (
	MaxBytes   = 16 << 20
	MaxObjects = 20000
	maxDepth   = 200
)

// Place is a spot in a manifest. Documents and lines count from 1, and are 0 when unknown.
type Place struct {
	File     string
	Document int
	Line     int
}

func (p Place) String() string {
	text := p.File
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
	}
	if p.Document > 0 {
		text += fmt.Sprintf(" (document %d)", p.Document)
	}
	return text
}

// Error says what is wrong with a manifest. It never quotes a Secret's payload.
type Error struct {
	Place
	Why, Fix string

	overLimit bool
}

func (e *Error) Error() string { return e.String() + ": " + e.Why + "; " + e.Fix }

func (p Place) fail(why, fix string) *Error { return &Error{Place: p, Why: why, Fix: fix} }

func (p Place) tooLarge(what string) *Error {
	return p.pastLimit(fmt.Sprintf("%s more than the %d MiB that one source may have", what, MaxBytes>>20))
}

func (p Place) pastLimit(why string) *Error {
	return &Error{Place: p, Why: why, Fix: "split the source", overLimit: true}
}

// decoder parses the files of one source, and counts them against the limits together.
type decoder struct {
	objects []Object
	aliased int // bytes that aliases have expanded to
}

// Decode parses the objects in YAML or JSON text. Its error is an *Error that names the text by its origin.
func Decode(origin string, text []byte) ([]Object, error) {
	if len(text) > MaxBytes {
		return nil, Place{File: origin}.tooLarge("this is")
	}
	var d decoder
	if err := d.decode(origin, text); err != nil {
		return nil, err
	}
	return d.objects, nil
}

// DecodeValues parses a file of Helm values, as Decode does objects.
func DecodeValues(origin string, text []byte) (map[string]any, error) {
	place := Place{File: origin}
	text, problem := plainText(origin, text)
	if problem != nil {
		return nil, problem
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, syntaxError(place, text, err)
	}
	if len(document.Content) == 0 {
		return map[string]any{}, nil
	}
	value, problem := new(decoder).value(place, document.Content[0], 0, false)
	if problem != nil {
		return nil, problem
	}
	if value != nil && asTree(value) == nil {
		return nil, place.fail("values are a mapping", "write them as name: value lines")
	}
	return asTree(value), nil
}

func (d *decoder) decode(file string, text []byte) *Error {
	text, err := plainText(file, text)
	if err != nil {
		return err
	}
	if documents, ok := splitJSON(text); ok {
		return d.decodeJSON(file, text, documents)
	}
	stream := yaml.NewDecoder(bytes.NewReader(text))
	for place := (Place{File: file, Document: 1}); ; place.Document++ {
		var document yaml.Node
		if err := stream.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return syntaxError(place, text, err)
		}
		for _, root := range document.Content {
			place.Line = root.Line
			value, err := d.value(place, root, 0, false)
			if err == nil {
				err = d.add(place, value, root)
			}
			if err != nil {
				return err
			}
		}
	}
}

// plainText undoes what editors add: byte order marks, also of files joined end to end, UTF-16 and CRLF.
func plainText(file string, text []byte) ([]byte, *Error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, Place{File: file}.fail(err.Error(), "save the file as UTF-8")
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n\uFEFF"), []byte("\n"))
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 || r < ' ' && r != '\n' && r != '\t' && r != '\r' {
			return nil, placeOf(file, text, at).fail("this line has a control character, or a byte that is not UTF-8", "save the file as UTF-8 text")
		}
		at += size
	}
	return text, nil
}

var documentStart = regexp.MustCompile(`(?m)^---(\s|$)`)

// placeOf finds a byte's line and document. A marker before any content starts the first document.
func placeOf(file string, text []byte, offset int) Place {
	before := text[:offset]
	place := Place{File: file, Document: 1, Line: 1 + bytes.Count(before, []byte("\n"))}
	for i, marker := range documentStart.FindAllIndex(before, -1) {
		if i > 0 || content.Match(before[:marker[0]]) {
			place.Document++
		}
	}
	return place
}

var (
	content       = regexp.MustCompile(`(?m)^\s*[^\s#%]`)
	linePrefix    = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

func syntaxError(place Place, text []byte, err error) *Error {
	// An unquoted password that starts with * is read as an alias, so its name is not repeated.
	if anchor := unknownAnchor.FindStringSubmatch(err.Error()); anchor != nil {
		place = placeOf(place.File, text, max(0, bytes.Index(text, []byte("*"+anchor[1]))))
		return place.fail("this alias has no anchor before it", "define the anchor, or quote a value that starts with *")
	}
	why := err.Error()
	if prefix := linePrefix.FindStringSubmatch(why); prefix != nil {
		line, _ := strconv.Atoi(prefix[1])
		place.Line, why = max(line, place.Line, 1), strings.TrimPrefix(why, prefix[0])
	}
	return place.fail("this is not valid YAML: "+why, "check the indentation, quotes and brackets from this line on")
}

// span is where a JSON document lies in its text.
type span struct{ start, end int }

// splitJSON accepts a stream of JSON values, some of whose escapes and white space YAML refuses.
func splitJSON(text []byte) ([]span, bool) {
	if start := bytes.TrimSpace(text); len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return nil, false
	}
	var documents []span
	for stream := json.NewDecoder(bytes.NewReader(text)); ; {
		var raw json.RawMessage
		if err := stream.Decode(&raw); err != nil {
			return documents, errors.Is(err, io.EOF)
		}
		end := int(stream.InputOffset())
		documents = append(documents, span{end - len(raw), end})
	}
}

func (d *decoder) decodeJSON(file string, text []byte, documents []span) *Error {
	place, counted := Place{File: file, Line: 1}, 0
	for _, document := range documents {
		place.Document++
		place.Line += bytes.Count(text[counted:document.start], []byte("\n"))
		counted = document.start
		var value any
		duplicates, err := strictjson.UnmarshalStrict(text[document.start:document.end], &value)
		if err != nil {
			return place.fail("this JSON has a number that is out of range", "quote it")
		}
		if err := cmp.Or(duplicates...); err != nil {
			return place.fail(err.Error(), "remove one of the two")
		}
		if deeperThan(maxDepth, value) {
			return place.tooDeep()
		}
		if err := d.add(place, value, nil); err != nil {
			return err
		}
	}
	return nil
}
