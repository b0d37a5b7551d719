package main

import (
	"context"
	"fmt"

	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// operator runs KubeRay's reconcilers by hand in one namespace, so that nothing depends on timing.
type operator struct {
	// Never set: the reconcilers' constructors use only the three methods below.
	manager.Manager

	client      client.Client
	namespace   string
	dashboard   *dashboard
	controllers []controller
	// lastWrite is nil when a round has changed nothing.
	lastWrite client.Object
}

type controller struct {
	kind string
	reconcile.Reconciler
}

func (o *operator) GetClient() client.Client   { return o.client }
func (o *operator) GetScheme() *runtime.Scheme { return scheme }
func (o *operator) GetEventRecorder(string) eventRecorder {
	return &events.FakeRecorder{}
}

func newOperator(ctx context.Context, store client.WithWatch, namespace string) *operator {
	o := &operator{namespace: namespace, dashboard: &dashboard{}}
	note := func(obj client.Object, err error) error {
		if err == nil {
			o.lastWrite = obj
		}
		return err
	}
	o.client = interceptor.NewClient(store, interceptor.Funcs{
		Get: getOrIssue,
		Create: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.CreateOption) error {
			return note(obj, c.Create(ctx, obj, opts...))
		},
		Update: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.UpdateOption) error {
			return note(obj, c.Update(ctx, obj, opts...))
		},
		Delete: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.DeleteOption) error {
			return note(obj, c.Delete(ctx, obj, opts...))
		},
		DeleteAllOf: func(ctx context.Context, c client.WithWatch, obj client.Object, opts ...client.DeleteAllOfOption) error {
			return note(obj, c.DeleteAllOf(ctx, obj, opts...))
		},
		SubResourceUpdate: func(ctx context.Context, c client.Client, sub string, obj client.Object, opts ...client.SubResourceUpdateOption) error {
			if repeatsStatus(ctx, c, obj) {
				return nil
			}
			return note(obj, c.SubResource(sub).Update(ctx, obj, opts...))
		},
	})
	o.controllers = []controller{
		{"RayCronJob", ray.NewRayCronJobReconciler(o)},
		{"RayJob", ray.NewRayJobReconciler(ctx, o, ray.RayJobReconcilerOptions{}, o.dashboard)},
		{"RayService", ray.NewRayServiceReconciler(ctx, o, o.dashboard)},
		{"RayCluster", ray.NewReconciler(o, clusterOptions())},
		{"RayCluster", &ray.NetworkPolicyController{Client: o.client, Scheme: scheme, Recorder: o.GetEventRecorder("")}},
	}
	return o
}

// repeatsStatus spots the writes that never end under incremental upgrades, where KubeRay compares
// the addresses of status fields.
func repeatsStatus(ctx context.Context, c client.Client, object client.Object) bool {
	service, ok := object.(*rayv1.RayService)
	var stored rayv1.RayService
	if !ok || c.Get(ctx, client.ObjectKeyFromObject(object), &stored) != nil {
		return false
	}
	stored.Status.LastUpdateTime = service.Status.LastUpdateTime
	return equality.Semantic.DeepEqual(stored.Status, service.Status)
}

// stuck is an error or panic that a reconciler still gives when nothing changes any more.
type stuck struct {
	kind string
	error
}

func (s *stuck) Unwrap() error { return s.error }

// settle reconciles until a round writes nothing.
func (o *operator) settle(ctx context.Context) error {
	for range 50 {
		o.lastWrite = nil
		var last error
		for _, c := range o.controllers {
			objects, err := o.list(ctx, c.kind)
			if err != nil {
				return err
			}
			for _, object := range objects {
				if err := c.run(ctx, object.(client.Object)); err != nil {
					last = &stuck{c.kind, err}
				}
			}
		}
		if err := o.startPods(ctx); err != nil {
			return err
		}
		if o.lastWrite == nil {
			return last
		}
	}
	return fmt.Errorf("the reconcilers keep writing %T %s", o.lastWrite, o.lastWrite.GetName())
}

func (c controller) run(ctx context.Context, object client.Object) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	_, err = c.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(object)})
	return err
}

func (o *operator) list(ctx context.Context, kind string) ([]runtime.Object, error) {
	list, err := scheme.New(rayv1.SchemeGroupVersion.WithKind(kind + "List"))
	if err != nil {
		return nil, err
	}
	if err := o.client.List(ctx, list.(client.ObjectList), client.InNamespace(o.namespace)); err != nil {
		return nil, err
	}
	return meta.ExtractList(list)
}

func (o *operator) pods(ctx context.Context) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := o.client.List(ctx, &pods, client.InNamespace(o.namespace))
	return pods.Items, err
}
