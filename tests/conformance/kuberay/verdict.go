package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/ray-project/kuberay/ray-operator/pkg/features"
	webhooks "github.com/ray-project/kuberay/ray-operator/pkg/webhooks/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type verdict struct {
	Accepted bool    `json:"accepted"`
	By       *string `json:"by"`
	Message  *string `json:"message"`
	// Late lists the refusals of what the operator makes from an accepted object.
	Late []refusal `json:"late"`
	// Ignored says that this operator would skip the object. It is judged as if one took it up.
	Ignored bool `json:"ignored"`
}

func judge(ctx context.Context, server *apiServer, req request) (*verdict, error) {
	object, err := admit(ctx, server, req.Object)
	if refused, ok := errors.AsType[*refusal](err); ok {
		return &verdict{
			By: &refused.By, Message: &refused.Message, Late: []refusal{}, Ignored: ignored(object),
		}, nil
	} else if err != nil {
		return nil, err
	}
	made, err := rehearse(ctx, server, object, req.Cluster)
	if err != nil {
		return nil, err
	}
	return &verdict{Accepted: true, Late: made.Late, Ignored: ignored(object)}, nil
}

// admit passes an object through the API server, the operator's validation and the webhook.
// The webhook is opt-in, so the operator gets the credit for what both refuse.
func admit(ctx context.Context, server *apiServer, raw json.RawMessage) (client.Object, error) {
	object, err := server.defaulted(ctx, raw)
	if err != nil {
		return nil, err
	}
	return object, validate(ctx, object)
}

type validators struct {
	cluster webhooks.RayClusterWebhook
	job     webhooks.RayJobWebhook
	service webhooks.RayServiceWebhook
}

func validate(ctx context.Context, object client.Object) error {
	hooks := webhooksFor(object)
	var operator, webhook error
	switch o := object.(type) {
	case *rayv1.RayCluster:
		operator = cmp.Or(
			utils.ValidateRayClusterMetadata(o.ObjectMeta),
			utils.ValidateRayClusterSpec(&o.Spec, o.Annotations),
			utils.ValidateRayClusterUpgradeOptions(o),
		)
		_, webhook = hooks.cluster.ValidateCreate(ctx, o)
	case *rayv1.RayJob:
		operator = cmp.Or(utils.ValidateRayJobMetadata(o.ObjectMeta), utils.ValidateRayJobSpec(o))
		_, webhook = hooks.job.ValidateCreate(ctx, o)
	case *rayv1.RayService:
		operator = cmp.Or(utils.ValidateRayServiceMetadata(o.ObjectMeta), utils.ValidateRayServiceSpec(o))
		_, webhook = hooks.service.ValidateCreate(ctx, o)
	case *rayv1.RayCronJob:
		operator = utils.ValidateRayCronJobSpec(o)
	default:
		return fmt.Errorf("%T is not a KubeRay kind", object)
	}
	if operator != nil {
		return &refusal{"operator", operator.Error()}
	}
	if webhook != nil {
		return &refusal{"webhook", webhook.Error()}
	}
	return nil
}

func ignored(object client.Object) bool {
	switch o := object.(type) {
	case *rayv1.RayCluster:
		return utils.ManagedByExternalController(o.Spec.ManagedBy) != nil
	case *rayv1.RayJob:
		return utils.ManagedByExternalController(o.Spec.ManagedBy) != nil
	case *rayv1.RayService:
		return utils.ManagedByExternalController(o.Spec.ManagedBy) != nil
	case *rayv1.RayCronJob:
		return !features.Enabled(features.RayCronJob)
	}
	return false
}
