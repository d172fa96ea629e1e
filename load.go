package main

import (
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/gkegpu/gkegpu/config"
)

func loadPlan(_ *pulumi.Context) (*config.Stack, *config.Plan, error) {
	return nil, nil, errors.ErrUnsupported
}
