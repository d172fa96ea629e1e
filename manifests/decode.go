package manifests

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/util/yaml"
)

// Decode parses the objects in YAML or JSON text. Errors name the text by its origin.
func Decode(origin string, text []byte) ([]Object, error) {
	var objects []Object
	decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	for {
		var object Object
		if err := decoder.Decode(&object.Unstructured); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", origin, err)
		}
		if object.Object != nil {
			objects = append(objects, object)
		}
	}
}
