//go:build kuberay17

package main

import (
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type eventRecorder = events.EventRecorder

func scheduledJob(cron *rayv1.RayCronJob) *rayv1.RayJobSpec {
	return &cron.Spec.JobTemplate
}

func clusterOptions() ray.RayClusterReconcilerOptions {
	return ray.RayClusterReconcilerOptions{CertManagerAvailable: true}
}

func clearIdleSuspend(*rayv1.RayClusterSpec) {}

func webhooksFor(client.Object) validators {
	return validators{}
}
