package main

import (
	"context"
	"errors"
	"fmt"
	"maps"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// effect is what the reconcilers did about an edit, on the real API server.
type effect struct {
	Effects []string `json:"effects"`
	// Before and After count the Pods of the cluster in use, by group.
	Before map[string]int `json:"before"`
	After  map[string]int `json:"after"`
	// Kept counts the Pods of that cluster that outlived the edit.
	Kept    int    `json:"kept"`
	Message string `json:"message"`
}

type snapshot struct {
	object       client.Object
	cluster      *rayv1.RayCluster
	pods         map[types.UID]bool
	groups       map[string]int
	jobID        string
	serveUpdates int
}

var editCount int

func observeEdit(ctx context.Context, server *apiServer, req request) (*effect, error) {
	o, object, err := deploy(ctx, server, req)
	if err != nil {
		return nil, err
	}
	before, err := o.snapshot(ctx, object)
	if err != nil {
		return nil, err
	}
	if job, ok := before.object.(*rayv1.RayJob); ok && req.Finished &&
		job.Status.JobDeploymentStatus != rayv1.JobDeploymentStatusComplete {
		return nil, fmt.Errorf("the job is %s, not complete", job.Status.JobDeploymentStatus)
	}

	result := &effect{Effects: []string{}, Before: before.groups, After: before.groups, Kept: len(before.pods)}
	err = applyEdit(ctx, server, before.object, req.Edited)
	if refused, ok := errors.AsType[*refusal](err); ok {
		result.Effects, result.Message = []string{"refused"}, refused.Error()
		return result, nil
	} else if err != nil {
		return nil, err
	}
	if err := o.settle(ctx); err != nil {
		return nil, err
	}
	after, err := o.snapshot(ctx, object)
	if err != nil {
		return nil, err
	}
	result.After, result.Kept = after.groups, 0
	for uid := range after.pods {
		if before.pods[uid] {
			result.Kept++
		}
	}
	return result, result.classify(ctx, server, before, after)
}

// deploy brings the object up in a namespace of its own.
func deploy(ctx context.Context, server *apiServer, req request) (*operator, client.Object, error) {
	object, err := admit(ctx, server, req.Object)
	if err != nil {
		return nil, nil, err
	}
	// Builds fix the seed, and a replacement cluster needs a fresh name.
	editCount++
	rand.Seed(int64(editCount) + 1)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "edit-"}}
	if err := server.Create(ctx, namespace); err != nil {
		return nil, nil, err
	}
	object.SetNamespace(namespace.Name)
	o := newOperator(ctx, server, namespace.Name)

	cluster, err := selectedCluster(ctx, server, object, req.Cluster)
	if err == nil && cluster != nil {
		err = errors.Join(provideAccount(ctx, server, o.namespace, &cluster.Spec), server.Create(ctx, cluster))
	}
	if err != nil {
		return nil, nil, err
	}
	// As written, since the Go type drops zeros that the server would then default.
	written, err := parse(req.Object)
	if err != nil {
		return nil, nil, err
	}
	written.SetNamespace(o.namespace)
	err = errors.Join(provideAccount(ctx, server, o.namespace, clusterSpec(object)), server.Create(ctx, written), o.settle(ctx))
	if err == nil && req.Finished {
		err = errors.Join(o.finishJobs(ctx), o.settle(ctx))
	}
	return o, object, err
}

// applyEdit replaces what the user owns and keeps the operator's finalizers.
func applyEdit(ctx context.Context, server *apiServer, live client.Object, raw []byte) error {
	admitted, err := admit(ctx, server, raw)
	if err != nil {
		return err
	}
	edited, err := parse(raw)
	if err != nil {
		return err
	}
	if edited.GetName() != live.GetName() {
		return errors.New("an edit keeps the name")
	}
	if err := provideAccount(ctx, server, live.GetNamespace(), clusterSpec(admitted)); err != nil {
		return err
	}
	unstructured.RemoveNestedField(edited.Object, "metadata", "uid")
	edited.SetNamespace(live.GetNamespace())
	edited.SetResourceVersion(live.GetResourceVersion())
	edited.SetFinalizers(live.GetFinalizers())
	return asRefusal(server.Update(ctx, edited))
}

func (o *operator) snapshot(ctx context.Context, like client.Object) (*snapshot, error) {
	s := &snapshot{pods: map[types.UID]bool{}, groups: map[string]int{}, serveUpdates: o.dashboard.serveUpdates}
	s.object = like.DeepCopyObject().(client.Object)
	if err := o.client.Get(ctx, client.ObjectKeyFromObject(like), s.object); err != nil {
		return nil, err
	}
	name := like.GetName()
	switch live := s.object.(type) {
	case *rayv1.RayJob:
		name, s.jobID = live.Status.RayClusterName, live.Status.JobId
	case *rayv1.RayService:
		name = live.Status.ActiveServiceStatus.RayClusterName
	}
	clusters, err := o.list(ctx, "RayCluster")
	if err != nil {
		return nil, err
	}
	for _, item := range clusters {
		if cluster := item.(*rayv1.RayCluster); cluster.Name == name && cluster.DeletionTimestamp == nil {
			s.cluster = cluster
		}
	}
	if s.cluster == nil {
		return s, nil
	}
	pods, err := o.pods(ctx)
	for _, pod := range pods {
		if pod.Labels[utils.RayClusterLabelKey] == name {
			s.pods[pod.UID] = true
			s.groups[pod.Labels[utils.RayNodeGroupLabelKey]]++
		}
	}
	return s, err
}

func (e *effect) classify(ctx context.Context, server *apiServer, before, after *snapshot) error {
	add := func(name string, happened bool) {
		if happened {
			e.Effects = append(e.Effects, name)
		}
	}
	if _, isJob := after.object.(*rayv1.RayJob); isJob && before.jobID != "" && after.jobID != "" {
		add("job-rerun", before.jobID != after.jobID)
		add("job-not-rerun", before.jobID == after.jobID && before.object.GetGeneration() != after.object.GetGeneration())
	}
	if len(before.pods) == 0 || len(after.pods) == 0 {
		add("suspended", len(before.pods) > 0)
		add("resumed", len(after.pods) > 0)
		return nil
	}
	if before.cluster.UID != after.cluster.UID {
		add("cluster-replaced", true)
		return nil
	}
	add("serve-config-updated", after.serveUpdates > before.serveUpdates)
	add("scaled", !maps.Equal(before.groups, after.groups))
	add("pods-restarted", e.Kept == 0)

	// What a Pod created now would look like, against what it would have looked like before.
	was, err := rehearse(ctx, server, before.cluster, nil)
	if err != nil {
		return err
	}
	now, err := rehearse(ctx, server, after.cluster, nil)
	if err != nil {
		return err
	}
	changed, orphaned := !equality.Semantic.DeepEqual(was.Head, now.Head), false
	for group, pod := range was.Workers {
		if next, ok := now.Workers[group]; ok {
			changed = changed || !equality.Semantic.DeepEqual(pod, next)
		} else if after.groups[group] > 0 {
			orphaned = true
		}
	}
	add("new-pods-only", changed && e.Kept > 0)
	add("pods-orphaned", orphaned)
	return nil
}
