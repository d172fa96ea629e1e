package manifests

import (
	"cmp"
	"path"
	"strings"
)

// Reference is one object's mention of another. Mentions often leave out the group, so it has none.
type Reference struct {
	Kind, Namespace, Name string
	// Required says that the mentioning object cannot work without it.
	Required bool
}

// Title names the mentioned object in a message.
func (r Reference) Title() string { return r.Kind + " " + path.Join(r.Namespace, r.Name) }

// mentions collects the references of one object.
type mentions struct {
	namespace string
	list      []Reference
}

// local adds a mention of an object in the same namespace, unless from marks it optional.
func (m *mentions) local(kind string, from tree, field string) {
	m.add(Reference{kind, m.namespace, from.text(field), from["optional"] != true})
}

func (m *mentions) global(kind, name string) { m.add(Reference{kind, "", name, true}) }

func (m *mentions) add(r Reference) {
	if r.Kind != "" && r.Name != "" {
		m.list = append(m.list, r)
	}
}

// References lists the objects that this one names.
func (o *Object) References() []Reference {
	if o.GroupKind() == CRDKind {
		return nil
	}
	m := &mentions{namespace: o.GetNamespace()}
	for _, template := range o.RawPodTemplates() {
		m.ofPod(tree(template).at("spec"))
	}
	m.ofKind(o)
	m.ofQueue(o)
	walk("", o.Object, m.ofRefField)
	return m.list
}

func (m *mentions) ofPod(pod tree) {
	m.local("ServiceAccount", pod, "serviceAccountName")
	m.global("PriorityClass", pod.text("priorityClassName"))
	m.global("RuntimeClass", pod.text("runtimeClassName"))
	for _, secret := range pod.list("imagePullSecrets") {
		m.add(Reference{Kind: "Secret", Namespace: m.namespace, Name: secret.text("name")})
	}
	walk("", map[string]any(pod), func(key string, t tree) bool {
		switch key {
		case "configMap", "configMapRef", "configMapKeyRef":
			m.local("ConfigMap", t, "name")
		case "secret", "secretRef", "secretKeyRef":
			m.local("Secret", t, "name")
			m.local("Secret", t, "secretName")
		case "persistentVolumeClaim":
			m.local("PersistentVolumeClaim", t, "claimName")
		case "resourceClaims":
			m.local("ResourceClaim", t, "resourceClaimName")
			m.local("ResourceClaimTemplate", t, "resourceClaimTemplateName")
		}
		return true
	})
}

func (m *mentions) ofKind(o *Object) {
	spec := o.tree().at("spec")
	switch o.GroupKind().String() {
	case "PersistentVolumeClaim":
		m.global("PersistentVolume", spec.text("volumeName"))
		m.add(Reference{Kind: "StorageClass", Name: spec.text("storageClassName"), Required: spec.text("volumeName") == ""})
	case "StatefulSet.apps":
		for _, claim := range spec.list("volumeClaimTemplates") {
			m.global("StorageClass", claim.at("spec").text("storageClassName"))
		}
	case "RoleBinding." + rbacGroup, "ClusterRoleBinding." + rbacGroup:
		m.list = append(m.list, o.subjects()...)
	case "ValidatingAdmissionPolicyBinding." + admissionGroup:
		m.global("ValidatingAdmissionPolicy", spec.text("policyName"))
	case "ResourceClaimTemplate.resource.k8s.io", "ResourceClaim.resource.k8s.io":
		walk("", o.Object, func(_ string, t tree) bool {
			m.add(Reference{Kind: "DeviceClass", Name: t.text("deviceClassName")})
			return true
		})
	}
}

// subjects are the service accounts in a role binding. A binding may name one that does not exist yet.
func (o *Object) subjects() []Reference {
	var accounts []Reference
	for _, subject := range o.tree().list("subjects") {
		if subject.text("kind") == "ServiceAccount" {
			accounts = append(accounts, Reference{
				Kind: "ServiceAccount", Namespace: cmp.Or(subject.text("namespace"), o.GetNamespace()), Name: subject.text("name"),
			})
		}
	}
	return accounts
}

// ofQueue follows Kueue's objects from a job down to a topology. Each is held by a finalizer until
// those that name it are gone.
func (m *mentions) ofQueue(o *Object) {
	labels := o.tree().at("metadata", "labels")
	m.local("LocalQueue", labels, KueueGroup+"/queue-name")
	m.global("WorkloadPriorityClass", labels.text(KueueGroup+"/priority-class"))
	if o.GroupKind().Group != KueueGroup {
		return
	}
	spec := o.tree().at("spec")
	m.global("ClusterQueue", spec.text("clusterQueue"))
	m.global("Topology", spec.text("topologyName"))
	m.add(Reference{Kind: "Cohort", Name: cmp.Or(spec.text("cohortName"), spec.text("cohort"), spec.text("parentName"))})
	m.global(spec.at("parameters").text("kind"), spec.at("parameters").text("name"))
	for _, group := range spec.list("resourceGroups") {
		for _, flavor := range group.list("flavors") {
			m.global("ResourceFlavor", flavor.text("name"))
		}
	}
	for _, check := range spec.at("admissionChecksStrategy").list("admissionChecks") {
		m.global("AdmissionCheck", check.text("name"))
	}
	for _, check := range spec.texts("admissionChecks") {
		m.global("AdmissionCheck", check)
	}
}

// impliedKinds are the defaults of the reference fields whose kind may be left out.
var impliedKinds = map[string]string{
	"parentRefs": "Gateway", "backendRefs": "Service", "certificateRefs": "Secret", "endpointPickerRef": "Service",
	"issuerRef": "Issuer", "secretStoreRef": "SecretStore", "poolRef": "InferencePool",
}

// ofRefField follows the API convention that a field named ...Ref or ...Refs holds a kind and a name.
func (m *mentions) ofRefField(key string, t tree) bool {
	if key == "claimRef" { // a volume's reservation for a claim, which names the volume in turn
		return false
	}
	if strings.HasSuffix(key, "Ref") || strings.HasSuffix(key, "Refs") {
		kind, namespace := cmp.Or(t.text("kind"), impliedKinds[key]), cmp.Or(t.text("namespace"), m.namespace)
		if strings.HasPrefix(kind, "Cluster") {
			namespace = ""
		}
		m.add(Reference{kind, namespace, t.text("name"), key == "roleRef" || key == "scaleTargetRef" || impliedKinds[key] != ""})
	}
	return true
}

// products are the objects that a controller makes from this one, under a name that others can mention.
func (o *Object) products() []Reference {
	m := &mentions{namespace: o.GetNamespace()}
	spec := o.tree().at("spec")
	switch o.GroupKind().String() {
	case "Certificate.cert-manager.io":
		m.local("Secret", spec, "secretName")
	case "ExternalSecret.external-secrets.io", "SealedSecret.bitnami.com":
		m.add(Reference{Kind: "Secret", Namespace: m.namespace, Name: cmp.Or(spec.at("target").text("name"), o.GetName())})
	case "ComputeDomain.resource.nvidia.com":
		m.local("ResourceClaimTemplate", spec.at("channel", "resourceClaimTemplate"), "name")
	}
	return m.list
}
