package components

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/organizations"
	"github.com/pulumi/pulumi-gcp/sdk/v7/go/gcp/projects"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

func (n *Network) enableAPIs(ctx *pulumi.Context, name string) error {
	n.APIs = map[string]*projects.Service{}
	for _, service := range n.plan.APIs {
		api, err := n.enableAPI(ctx, name, n.plan.Project, service)
		if err != nil {
			return err
		}
		n.APIs[service], n.Ready = api, append(n.Ready, api)
	}
	return nil
}

// enableAPI never turns the API off again: other things in the project may have come to use it.
func (n *Network) enableAPI(ctx *pulumi.Context, name, project, service string) (*projects.Service, error) {
	return projects.NewService(ctx, name+"-api-"+strings.TrimSuffix(service, ".googleapis.com"), &projects.ServiceArgs{
		Project: pulumi.String(project), Service: pulumi.String(service), DisableOnDestroy: pulumi.Bool(false),
	}, pulumi.Parent(n))
}

// shareVPC lets this project's GKE use the host project's subnet.
func (n *Network) shareVPC(ctx *pulumi.Context, name string) error {
	if !n.plan.HostGrants {
		return nil
	}
	number, err := projectNumber(ctx, n, n.plan.Project)
	if err != nil {
		return err
	}
	// Enabling the APIs creates the service agents. The host's own one keeps the cluster's firewall rules.
	hostAPI, err := n.enableAPI(ctx, name+"-host", n.plan.HostProject, config.ContainerAPI)
	if err != nil {
		return err
	}
	n.Ready = append(n.Ready, hostAPI)
	grants, err := grant(ctx, n, name, n.plan.Scope, n.plan.SharedVPCGrants(number), pulumi.DependsOn(n.Ready))
	n.Ready = append(n.Ready, grants...)
	return err
}

func projectNumber(ctx *pulumi.Context, parent pulumi.Resource, project string) (string, error) {
	found, err := organizations.LookupProject(ctx, &organizations.LookupProjectArgs{ProjectId: &project}, pulumi.Parent(parent))
	if err != nil {
		return "", fmt.Errorf("looking up the number of gcp:project %s: %w", project, err)
	}
	return found.Number, nil
}
