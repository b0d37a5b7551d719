package main

import (
	"context"
	"errors"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type totals struct {
	Replicas map[string]int32 `json:"replicas"`
	// Groups has each group's desired number of Pods.
	Groups    map[string]int32             `json:"groups"`
	Resources map[string]map[string]string `json:"resources"`
	Service   string                       `json:"headService"`
	FQDN      string                       `json:"fqdn"`
}

func sumUp(ctx context.Context, server *apiServer, req request) (*totals, error) {
	object, err := server.defaulted(ctx, req.Object)
	if err != nil {
		return nil, err
	}
	spec := clusterSpec(object)
	if spec == nil {
		return nil, errors.New("the object has no cluster spec")
	}
	cluster := &rayv1.RayCluster{Spec: *spec}
	cluster.Name = object.GetName()

	// KubeRay has no sum at the maximum, and its desired sum does not clamp replicas to the bounds.
	full, clamped := cluster.DeepCopy(), cluster.DeepCopy()
	groups := map[string]int32{}
	for i, group := range spec.WorkerGroupSpecs {
		groups[group.GroupName] = utils.GetWorkerGroupDesiredReplicas(group)
		full.Spec.WorkerGroupSpecs[i].Replicas = group.MaxReplicas
		group.NumOfHosts = 1
		clamped.Spec.WorkerGroupSpecs[i].Replicas = new(utils.GetWorkerGroupDesiredReplicas(group))
	}
	result := &totals{
		Replicas: map[string]int32{
			"min":     utils.CalculateMinReplicas(cluster),
			"desired": utils.CalculateDesiredReplicas(cluster),
			"max":     utils.CalculateMaxReplicas(cluster),
		},
		Groups: groups,
		Resources: map[string]map[string]string{
			"min":     decimals(utils.CalculateMinResources(cluster)),
			"desired": decimals(utils.CalculateDesiredResources(cluster)),
			"clamped": decimals(utils.CalculateDesiredResources(clamped)),
			"max":     decimals(utils.CalculateDesiredResources(full)),
		},
	}

	owner := utils.RayJobCRD
	switch object.(type) {
	case *rayv1.RayCluster:
		owner = utils.RayClusterCRD
	case *rayv1.RayService:
		owner = utils.RayServiceCRD
	case *rayv1.RayCronJob:
		// Each run has a name of its own.
		return result, nil
	}
	if result.Service, err = utils.GenerateHeadServiceName(owner, *spec, cluster.Name); err != nil {
		return nil, err
	}
	// The function takes only clusters, so it is given one whose Service has this name.
	cluster.Spec.HeadGroupSpec.HeadService = &corev1.Service{}
	cluster.Spec.HeadGroupSpec.HeadService.Name = result.Service
	result.FQDN = utils.GenerateFQDNServiceName(ctx, *cluster, object.GetNamespace())
	return result, nil
}

// decimals spells quantities without a unit, so that they compare exactly.
func decimals(resources corev1.ResourceList) map[string]string {
	result := map[string]string{}
	for name, quantity := range resources {
		result[string(name)] = quantity.AsDec().String()
	}
	return result
}

func clusterSpec(object client.Object) *rayv1.RayClusterSpec {
	switch o := object.(type) {
	case *rayv1.RayCluster:
		return &o.Spec
	case *rayv1.RayJob:
		return o.Spec.RayClusterSpec
	case *rayv1.RayService:
		return &o.Spec.RayClusterSpec
	case *rayv1.RayCronJob:
		return scheduledJob(o).RayClusterSpec
	}
	return nil
}
