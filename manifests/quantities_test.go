package manifests_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQuantitiesAreRespeltAsAWebhookWould(t *testing.T) {
	const objects = `
- {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: a}, spec: {resources: [{name: "1000", nominalQuota: %[1]s}]}}
- {apiVersion: example.com/v1, kind: Run, metadata: {name: a}, spec: {limits: {cpu: 1000}, pod: {spec: {containers: [{resources: {limits: {cpu: %[1]s}}}]}}}}`
	for written, want := range map[string]string{"2000G": "2T", "8": `"8"`, "0.5": "500m", "2048Gi": "2Ti", "1000": "1k", "lots": "lots"} {
		got := decode(t, fmt.Sprintf(objects, written))
		for i := range got {
			got[i].RespellQuantities()
		}
		assert.Equal(t, contents(decode(t, fmt.Sprintf(objects, want))), contents(got))
	}
}
