//go:build !kuberay17

package main

// What differs between the releases that the oracle is built for. This is the newest one's.

import (
	"encoding/json"
	"regexp"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray"
	webhooks "github.com/ray-project/kuberay/ray-operator/pkg/webhooks/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/recorder"
)

type eventRecorder = recorder.EventRecorder

func scheduledJob(cron *rayv1.RayCronJob) *rayv1.RayJobSpec {
	return &cron.Spec.JobTemplate.Spec
}

func clusterOptions() ray.RayClusterReconcilerOptions {
	return ray.RayClusterReconcilerOptions{CertManagerAvailable: true, CollectorImage: "example.com/collector:1"}
}

func clearIdleSuspend(spec *rayv1.RayClusterSpec) {
	spec.IdleSuspend = nil
}

var nodeLabel = regexp.MustCompile(`metadata\.labels\['([^']*)'\]`)

// webhooksFor allows every node label that the object names: that list is the operator's own setting.
func webhooksFor(object client.Object) validators {
	var allowed []string
	text, _ := json.Marshal(object)
	for _, match := range nodeLabel.FindAllSubmatch(text, -1) {
		allowed = append(allowed, string(match[1]))
	}
	return validators{
		cluster: webhooks.RayClusterWebhook{AllowedNodeLabels: allowed},
		job:     webhooks.RayJobWebhook{AllowedNodeLabels: allowed},
		service: webhooks.RayServiceWebhook{AllowedNodeLabels: allowed},
	}
}
