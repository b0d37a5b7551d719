package main

import (
	"context"
	"fmt"
	"time"

	"github.com/argoproj/argo-cd/v3/common"
	"github.com/argoproj/argo-cd/v3/controller"
	"github.com/argoproj/argo-cd/v3/controller/cache"
	"github.com/argoproj/argo-cd/v3/controller/metrics"
	"github.com/argoproj/argo-cd/v3/controller/sharding"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	appfake "github.com/argoproj/argo-cd/v3/pkg/client/clientset/versioned/fake"
	"github.com/argoproj/argo-cd/v3/util/argo"
	"github.com/argoproj/argo-cd/v3/util/argo/normalizers"
	"github.com/argoproj/argo-cd/v3/util/db"
	"github.com/argoproj/argo-cd/v3/util/kube"
	enginekube "github.com/argoproj/gitops-engine/pkg/utils/kube"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

type syncRequest struct {
	// Kubeconfig replaces the Application's destination server.
	Kubeconfig  string
	Settings    map[string]string
	Application v1alpha1.Application
	// Objects are what Git holds.
	Objects []*unstructured.Unstructured
}

// compare answers with Synced or OutOfSync.
func compare(ctx context.Context, request syncRequest) (any, error) {
	r, err := newReconciler(ctx, request)
	if err != nil {
		return nil, err
	}
	source := r.app.Spec.GetSource()
	result, err := r.manager.CompareAppState(r.app, anyProject, []string{source.TargetRevision},
		[]v1alpha1.ApplicationSource{source}, true, true, r.manifests, false)
	if err != nil {
		return nil, err
	}
	status := result.GetSyncStatus().Status
	if status == v1alpha1.SyncStatusCodeUnknown {
		return nil, fmt.Errorf("comparison failed: %s", argo.FormatAppConditions(r.app.Status.Conditions))
	}
	return status, nil
}

// synchronize runs a whole sync under the Application's policy, as a new commit does.
func synchronize(ctx context.Context, request syncRequest) (any, error) {
	r, err := newReconciler(ctx, request)
	if err != nil {
		return nil, err
	}
	operation := &v1alpha1.SyncOperation{Manifests: r.manifests}
	if policy := r.app.Spec.SyncPolicy; policy != nil {
		operation.SyncOptions = policy.SyncOptions
		operation.Prune = policy.Automated != nil && policy.Automated.Prune
	}
	state := controller.NewOperationState(v1alpha1.Operation{Sync: operation})
	// Each call advances by one wave at most.
	for ctx.Err() == nil {
		r.manager.SyncAppState(r.app, anyProject, state)
		if state.Phase.Successful() {
			return state.SyncResult.Resources, nil
		}
		if state.Phase.Completed() {
			break
		}
		time.Sleep(time.Second)
	}
	return nil, fmt.Errorf("sync ended as %s: %s", state.Phase, state.Message)
}

var anyProject = &v1alpha1.AppProject{Spec: v1alpha1.AppProjectSpec{
	SourceRepos:              []string{"*"},
	Destinations:             []v1alpha1.ApplicationDestination{{Server: "*", Namespace: "*"}},
	ClusterResourceWhitelist: []metav1.GroupKind{{Group: "*", Kind: "*"}},
}}

// reconciler is the application controller's diff and sync, without its queue and its Redis.
type reconciler struct {
	manager   controller.AppStateManager
	app       *v1alpha1.Application
	manifests []string
}

func newReconciler(ctx context.Context, request syncRequest) (*reconciler, error) {
	clusters, err := readCluster(request.Kubeconfig)
	if err != nil {
		return nil, err
	}
	app := &request.Application
	app.Namespace = argoNamespace
	app.Spec.Destination.Name = ""
	app.Spec.Destination.Server = clusters.cluster.Server

	tracking := argo.NewResourceTracking()
	manifests, err := track(tracking, app, request.Objects)
	if err != nil {
		return nil, err
	}
	// The controller records into this server, which is never started.
	recorder, err := metrics.NewMetricsServer("127.0.0.1:0", nil, nil, nil, nil, nil, clusters)
	if err != nil {
		return nil, err
	}
	settings := newSettings(ctx, request.Settings)
	live := cache.NewLiveStateCache(clusters, nil, settings, recorder,
		func(map[string]bool, corev1.ObjectReference) {},
		sharding.NewClusterSharding(clusters, 0, 1, common.DefaultShardingAlgorithm), tracking)
	if err := live.Init(); err != nil {
		return nil, err
	}
	onKubectl := func(string) (enginekube.CleanupFunc, error) { return func() {}, nil }
	manager := controller.NewAppStateManager(clusters, appfake.NewSimpleClientset(app), nil, argoNamespace,
		kube.NewKubectl(), onKubectl, settings, live, recorder, nil, 0, tracking, false, 0, false,
		// The default of one second is too short on a busy machine.
		normalizers.IgnoreNormalizerOpts{JQExecutionTimeout: time.Minute})
	return &reconciler{manager, app, manifests}, nil
}

// track marks the objects as the Application's, which is otherwise the repo server's task.
func track(tracking argo.ResourceTracking, app *v1alpha1.Application, objects []*unstructured.Unstructured) ([]string, error) {
	if len(objects) == 0 {
		return nil, fmt.Errorf("%s has no objects; the controller would ask a repo server", app.Name)
	}
	var manifests []string
	for _, object := range objects {
		err := tracking.SetAppInstance(object, common.LabelKeyAppInstance, app.Name,
			app.Spec.Destination.Namespace, v1alpha1.TrackingMethodAnnotation, "")
		if err != nil {
			return nil, err
		}
		manifest, err := object.MarshalJSON()
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, string(manifest))
	}
	return manifests, nil
}

// oneCluster is a database that knows the test's API server and nothing else.
type oneCluster struct {
	db.ArgoDB
	cluster *v1alpha1.Cluster
}

func (o oneCluster) GetCluster(context.Context, string) (*v1alpha1.Cluster, error) {
	return o.cluster, nil
}

func readCluster(kubeconfig string) (oneCluster, error) {
	file, err := clientcmd.LoadFromFile(kubeconfig)
	if err != nil {
		return oneCluster{}, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		return oneCluster{}, err
	}
	if err := rest.LoadTLSFiles(config); err != nil {
		return oneCluster{}, err
	}
	return oneCluster{cluster: &v1alpha1.Cluster{
		Server: config.Host,
		Config: v1alpha1.ClusterConfig{
			BearerToken:     config.BearerToken,
			TLSClientConfig: v1alpha1.TLSClientConfig{CAData: config.CAData},
		},
	}}, nil
}
