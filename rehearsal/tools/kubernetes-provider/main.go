// Command pulumi-resource-kubernetes is Pulumi's Kubernetes provider. The module's own main
// package embeds generated files that are not published, so this one serves it instead.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"
	"github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/version"
)

func main() {
	program, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	// The schema tells the provider which fields of an imported object are inputs. It is parsed
	// only then. The Terraform mapping, left out here, serves only to convert programs.
	schema, err := os.ReadFile(filepath.Join(filepath.Dir(program), "..", "share", "schema.json"))
	if err != nil {
		log.Fatal(err)
	}
	provider.Serve("kubernetes", version.Version, schema, nil)
}
