package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/rand"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
)

// built is what the operator creates for one object, with one Pod for each group.
type built struct {
	Head      *corev1.Pod            `json:"head"`
	Workers   map[string]*corev1.Pod `json:"workers"`
	Services  []*corev1.Service      `json:"services"`
	Submitter *batchv1.Job           `json:"submitter"`
	Others    []client.Object        `json:"others"`
	Late      []refusal              `json:"late"`
}

// The UID reaches the Pods as the default Redis storage namespace.
const fixedUID = "00000000-0000-0000-0000-000000000000"

var decoder = serializer.NewCodecFactory(scheme).UniversalDecoder()

func build(ctx context.Context, server *apiServer, req request) (*built, error) {
	object, err := admit(ctx, server, req.Object)
	if err != nil {
		return nil, err
	}
	return rehearse(ctx, server, object, req.Cluster)
}

// rehearsal runs the reconcilers on an in-memory store and sends all that they create to the API
// server as a dry run. The store keeps refused objects too, so that one fault hides no other.
type rehearsal struct {
	built
	server    *apiServer
	recording bool
	serial    int
	// fault is kept aside because a reconciler would take it for an answer.
	fault error
}

var errChildRefused = errors.New("the child object was refused")

func rehearse(ctx context.Context, server *apiServer, object client.Object, selected json.RawMessage) (*built, error) {
	r := &rehearsal{server: server, built: built{
		Workers: map[string]*corev1.Pod{}, Services: []*corev1.Service{}, Others: []client.Object{}, Late: []refusal{},
	}}
	memory := fake.NewClientBuilder().WithScheme(scheme).
		WithObjectTracker(clienttesting.NewObjectTracker(scheme, decoder)).
		WithStatusSubresource(&rayv1.RayCluster{}, &rayv1.RayJob{}, &rayv1.RayService{}, &rayv1.RayCronJob{}).
		Build()
	store := interceptor.NewClient(memory, interceptor.Funcs{Create: r.create})
	o := newOperator(ctx, store, object.GetNamespace())

	cluster, err := selectedCluster(ctx, server, object, selected)
	if err != nil {
		return nil, err
	}
	if cluster != nil {
		if err := errors.Join(store.Create(ctx, cluster), o.settle(ctx)); err != nil {
			return nil, err
		}
	}
	if err := store.Create(ctx, object.DeepCopyObject().(client.Object)); err != nil {
		return nil, err
	}
	r.recording = true
	err = o.settle(ctx)
	if failed, ok := errors.AsType[*stuck](err); ok {
		if !errors.Is(failed, errChildRefused) {
			r.refuse(builderNames[failed.kind], failed.Error())
		}
		err = nil
	}
	return &r.built, errors.Join(r.fault, err)
}

// Each reconciler has one builder that can fail by itself.
var builderNames = map[string]string{
	"RayJob": "submitter", "RayService": "serve-service", "RayCluster": "cluster-builder", "RayCronJob": "job-builder",
}

func (r *rehearsal) refuse(by, message string) {
	if found := (refusal{by, message}); !slices.Contains(r.Late, found) {
		r.Late = append(r.Late, found)
	}
}

func (r *rehearsal) create(ctx context.Context, memory client.WithWatch, object client.Object, _ ...client.CreateOption) error {
	// Reseeding keeps generated names the same from run to run, whatever the order of the groups.
	defer rand.Seed(1)
	if r.recording {
		if err := r.record(ctx, object); err != nil {
			return err
		}
	}
	r.serial++
	if _, isPod := object.(*corev1.Pod); isPod || object.GetName() == "" {
		object.SetName(fmt.Sprint("generated-", r.serial))
	}
	object.SetUID(fixedUID)
	object.SetResourceVersion("")
	object.SetManagedFields(nil)
	hasten(object)
	if cluster, ok := object.(*rayv1.RayCluster); ok {
		if err := provideAccount(ctx, memory, cluster.Namespace, &cluster.Spec); err != nil {
			return err
		}
	}
	if service, ok := object.(*corev1.Service); ok {
		// Without these the job and service reconcilers would wait, and build nothing more.
		service.Spec.ClusterIP = corev1.ClusterIPNone
		service.Spec.Ports = append(service.Spec.Ports, corev1.ServicePort{
			Name: utils.DashboardPortName, Port: 8265, TargetPort: intstr.FromInt32(8265),
		})
	}
	return memory.Create(ctx, object)
}

// hasten removes every reason not to build at once, and leaves one replica in each group.
func hasten(object client.Object) {
	switch o := object.(type) {
	case *rayv1.RayCluster:
		o.Spec.Suspend, o.Spec.ManagedBy = nil, nil
		clearIdleSuspend(&o.Spec)
		for i := range o.Spec.WorkerGroupSpecs {
			group := &o.Spec.WorkerGroupSpecs[i]
			group.Replicas, group.MinReplicas, group.MaxReplicas = new(int32(1)), new(int32(1)), new(int32(1))
			group.NumOfHosts = min(max(group.NumOfHosts, 1), 2)
			group.Suspend, group.ScaleStrategy = nil, rayv1.ScaleStrategy{}
		}
	case *rayv1.RayJob:
		o.Spec.Suspend, o.Spec.ManagedBy = false, nil
		o.Spec.ActiveDeadlineSeconds, o.Spec.PreRunningDeadlineSeconds = nil, nil
	case *rayv1.RayService:
		o.Spec.Suspend, o.Spec.ManagedBy = false, nil
		o.Spec.ServeConfigV2 = "applications: []"
		delete(o.Annotations, utils.RayServiceInitializingTimeoutAnnotation)
	case *rayv1.RayCronJob:
		// One run in the past, and the next in a hundred years.
		const century = 876000 * time.Hour
		o.Spec.Suspend, o.Spec.TimeZone = nil, nil
		o.Spec.Schedule = "@every " + century.String()
		o.CreationTimestamp = metav1.NewTime(time.Unix(29_000_000*60, 0).Add(-century))
	}
}

func (r *rehearsal) record(ctx context.Context, original client.Object) error {
	kind, err := apiutil.GVKForObject(original, scheme)
	if err != nil {
		return err
	}
	object := original.DeepCopyObject().(client.Object)
	object.GetObjectKind().SetGroupVersionKind(kind)

	if kind.Group == rayv1.SchemeGroupVersion.Group {
		return r.recordChild(ctx, object, "child-"+strings.ToLower(strings.TrimPrefix(kind.Kind, "Ray")))
	}
	role := strings.ToLower(kind.Kind)
	switch o := object.(type) {
	case *corev1.Pod:
		// A hash of the whole spec would make Pods differ that are equal.
		delete(o.Annotations, utils.UpgradeStrategyRecreateHashKey)
		group := o.Labels[utils.RayNodeGroupLabelKey]
		switch {
		case o.Labels[utils.RayNodeTypeLabelKey] == string(rayv1.HeadNode):
			role, r.Head = "head-pod", o
		case r.Workers[group] == nil:
			role, r.Workers[group] = "worker-pod", o
		default:
			return nil
		}
	case *corev1.Service:
		// KubeRay takes some ports from a map, in no fixed order.
		slices.SortStableFunc(o.Spec.Ports, func(a, b corev1.ServicePort) int { return strings.Compare(a.Name, b.Name) })
		role, r.Services = serviceRole(o), append(r.Services, o)
	case *batchv1.Job:
		role, r.Submitter = "submitter-job", o
	case *corev1.Secret:
		o.StringData = nil
		r.Others = append(r.Others, o)
	default:
		r.Others = append(r.Others, o)
	}

	if job, ok := object.(*batchv1.Job); r.dryRun(ctx, object, role) && ok {
		// A Job's template is checked less strictly than the Pods that are made from it.
		pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
		pod.Name, pod.Namespace = job.Name, job.Namespace
		r.dryRun(ctx, pod, "submitter-pod")
	}
	return nil
}

// dryRun notes a refusal under the object's role, and says whether the server took the object.
func (r *rehearsal) dryRun(ctx context.Context, object client.Object, role string) bool {
	sent := object.DeepCopyObject().(client.Object)
	if pod, ok := sent.(*corev1.Pod); ok && pod.Spec.DeprecatedServiceAccount == "" {
		// As the ServiceAccount admission plugin would, which the test server runs without.
		pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, "default")
	}
	err := r.server.Create(ctx, sent, client.DryRunAll)
	// Gateway API kinds are not installed, and the server has a Service of its own.
	if meta.IsNoMatchError(err) || apierrors.IsAlreadyExists(err) {
		return true
	}
	if refused, ok := errors.AsType[*refusal](asRefusal(err)); ok {
		r.refuse(role, refused.Message)
	} else if err != nil {
		r.fault = err
	}
	return err == nil
}

func (r *rehearsal) recordChild(ctx context.Context, child client.Object, role string) error {
	if slices.ContainsFunc(r.Late, func(late refusal) bool { return strings.HasPrefix(late.By, role) }) {
		return errChildRefused
	}
	r.Others = append(r.Others, child)
	raw, err := json.Marshal(child)
	if err == nil {
		_, err = admit(ctx, r.server, raw)
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		r.refuse(role+"-"+refused.By, refused.Message)
		return errChildRefused
	} else if err != nil {
		r.fault = err
	}
	return err
}

func serviceRole(service *corev1.Service) string {
	switch {
	case service.Labels[utils.RayClusterHeadlessServiceLabelKey] != "":
		return "headless-service"
	case service.Labels[utils.RayClusterServingServiceLabelKey] != "":
		return "serve-service"
	}
	return "head-service"
}
