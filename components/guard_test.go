package components_test

import (
	"slices"
	"testing"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/compute"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/container"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gkegpu/gkegpu/components"
)

func TestDeletionGuardTwinsEachPoolAndFollowsEverything(t *testing.T) {
	var e engine
	require.NoError(t, e.run(func(ctx *pulumi.Context) error {
		guard, err := components.NewDeletionGuard(ctx)
		require.NoError(t, err)
		for name, protected := range map[string]bool{"kept": true, "spare": false} {
			_, err = container.NewNodePool(ctx, name, &container.NodePoolArgs{Cluster: pulumi.String("c")}, pulumi.Protect(protected))
			require.NoError(t, err)
		}
		var group pulumi.ResourceState
		require.NoError(t, ctx.RegisterComponentResource("test:index:Group", "group", &group))
		_, err = compute.NewAddress(ctx, "unrelated", nil, pulumi.Parent(&group))
		require.NoError(t, err)
		return guard.Register(ctx)
	}))

	require.Len(t, e.all(":DeletionProtection"), 2)
	twin := e.one(t, ":DeletionProtection", "kept")
	assert.True(t, twin.GetProtect())
	assert.False(t, e.one(t, ":DeletionProtection", "spare").GetProtect())
	assert.True(t, e.waitsFor(twin, e.one(t, ":Address", "unrelated")))
	assert.True(t, e.waitsFor(twin, e.one(t, ":NodePool", "spare")))
	require.Len(t, twin.Dependencies, 1, "a twin stores components, not their children")
	assert.True(t, slices.ContainsFunc(twin.Dependencies, e.one(t, ":Group", "group").is))
}
