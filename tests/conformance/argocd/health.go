package main

import (
	"context"
	"fmt"

	"github.com/argoproj/argo-cd/v3/util/lua"
	"github.com/argoproj/gitops-engine/pkg/health"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

type healthRequest struct {
	Settings map[string]string
	Objects  []*unstructured.Unstructured
}

// assessHealth answers with each object's health, or null where its kind has no check.
func assessHealth(ctx context.Context, request healthRequest) (any, error) {
	overrides, err := newSettings(ctx, request.Settings).GetResourceOverrides()
	if err != nil {
		return nil, err
	}
	statuses := make([]*health.HealthStatus, len(request.Objects))
	for i, object := range request.Objects {
		statuses[i], err = health.GetResourceHealth(object, lua.ResourceHealthOverrides(overrides))
		if err != nil {
			return nil, fmt.Errorf("object %d: %w", i, err)
		}
	}
	return statuses, nil
}
