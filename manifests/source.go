package manifests

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// File is the text of one of the user's manifests.
type File struct {
	Name string
	Text []byte
	// Dialect is empty for a file that is no template.
	Dialect Dialect
}

// DialectOf tells a template by the end of its name, in any case.
func DialectOf(name string) Dialect {
	return map[string]Dialect{".tmpl": GoTemplate, ".tftpl": TerraformTemplate}[strings.ToLower(path.Ext(name))]
}

func isManifest(name string) bool {
	return DialectOf(name) != "" || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

// Read reads a file, or the YAML, JSON and templates in a directory and below it, hidden ones aside.
func Read(root string) ([]File, *Error) {
	info, err := os.Stat(root)
	if err != nil {
		return nil, unreadable(root, err)
	}
	names := []string{root}
	if info.IsDir() {
		if names, err = listManifests(root); err != nil {
			return nil, unreadable(root, err)
		}
	}
	var files []File
	room := MaxBytes
	for _, name := range names {
		text, problem := ReadFile(name, room)
		if problem != nil {
			return nil, problem
		}
		room -= len(text)
		files = append(files, File{Name: name, Text: text, Dialect: DialectOf(name)})
	}
	return files, nil
}

func listManifests(root string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && isManifest(name):
			names = append(names, filepath.Join(root, name))
		}
		return nil
	})
	return names, err
}

// ReadFile reads a regular file of at most room bytes.
func ReadFile(name string, room int) ([]byte, *Error) {
	place := Place{File: name}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, unreadable(name, err)
	case !info.Mode().IsRegular():
		return nil, place.fail("this is not a regular file", "name a file")
	case info.Size() > int64(room):
		return nil, place.tooLarge("this comes to")
	}
	file, err := os.Open(filepath.Clean(name))
	if err != nil {
		return nil, unreadable(name, err)
	}
	text, err := io.ReadAll(io.LimitReader(file, int64(room)))
	if err := cmp.Or(err, file.Close()); err != nil {
		return nil, unreadable(name, err)
	}
	return text, nil
}

func unreadable(name string, err error) *Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Place{File: name}.fail("this cannot be read: "+err.Error(), "correct the path, which is relative to the project's folder")
}

// Load parses the files of one source, filling the templates among them from vars. It gives the
// objects of the sound files, and the first problem in each of the others.
func Load(files []File, vars map[string]any) ([]Object, []*Error) {
	var (
		d        decoder
		problems []*Error
	)
	room := MaxBytes
	for _, file := range files {
		text, problem := file.expand(vars, room)
		if room -= len(text); problem == nil && room < 0 {
			problem = Place{File: file.Name}.tooLarge("this comes to")
		}
		if problem == nil {
			if problem = d.decode(file.Name, text); problem != nil && file.Dialect != "" {
				problem.Why = "once the template is filled, " + problem.Why
			}
		}
		if problem != nil {
			problems = append(problems, problem)
			if problem.overLimit {
				break
			}
		}
	}
	return d.objects, problems
}
