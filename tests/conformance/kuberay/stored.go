package main

import (
	"context"

	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// stored is an object as a controller sees it.
type stored struct {
	// Written is what the controller sends back when it updates the object.
	Written client.Object `json:"written"`
	// Hash decides whether an edit replaces the cluster. It is empty if the object has none.
	Hash string `json:"hash"`
}

func store(ctx context.Context, server *apiServer, req request) (*stored, error) {
	object, err := server.defaulted(ctx, req.Object)
	if err != nil {
		return nil, err
	}
	result := &stored{Written: object}
	if spec := clusterSpec(object); spec != nil {
		result.Hash, err = utils.GenerateHashWithoutReplicasAndWorkersToDelete(*spec)
	}
	return result, err
}
