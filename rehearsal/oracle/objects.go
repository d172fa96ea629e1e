package oracle

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
)

// validate runs the API server's own steps for a new custom object: unknown fields, defaults, the
// schema, list keys and CEL rules.
func validate(ctx context.Context, definition apiextensionsv1.CustomResourceDefinition, object *unstructured.Unstructured) error {
	at := slices.IndexFunc(definition.Spec.Versions, func(version apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return version.Served && version.Name == object.GroupVersionKind().Version
	})
	if at < 0 {
		return fmt.Errorf("%s is not served", object.GetAPIVersion())
	}
	var properties apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(definition.Spec.Versions[at].Schema.OpenAPIV3Schema, &properties, nil)
	if err != nil {
		return err
	}
	structure, err := structural.NewStructural(&properties)
	if err != nil {
		return err
	}
	validator, _, err := validation.NewSchemaValidator(&properties)
	if err != nil {
		return err
	}
	unknown := pruning.PruneWithOptions(object.Object, structure, true, structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	if len(unknown) > 0 {
		return fmt.Errorf("unknown fields %q", unknown)
	}
	defaulting.PruneNonNullableNullsWithoutDefaults(object.Object, structure)
	defaulting.Default(object.Object, structure)
	broken, _ := cel.NewValidator(structure, true, celconfig.PerCallLimit).Validate(ctx, nil, structure, object.Object, nil, celconfig.RuntimeCELCostBudget)
	return slices.Concat(
		validation.ValidateCustomResource(nil, object.Object, validator),
		listtype.ValidateListSetsAndMaps(nil, structure, object.Object),
		broken,
	).ToAggregate()
}

func builtInKinds() (*runtime.Scheme, error) {
	scheme := runtime.NewScheme()
	return scheme, new(runtime.NewSchemeBuilder(clientscheme.AddToScheme, apiextensionsv1.AddToScheme)).AddToScheme(scheme)
}

func decodeStrictly(scheme *runtime.Scheme, object unstructured.Unstructured) error {
	text, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	_, _, err = serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer().Decode(text, nil, nil)
	return err
}
