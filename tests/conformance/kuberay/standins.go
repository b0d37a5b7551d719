package main

// Stand-ins for what surrounds the operator: the kubelet, cert-manager and Ray's dashboard.

import (
	"context"
	"slices"
	"strings"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	certmetav1 "github.com/cert-manager/cert-manager/pkg/apis/meta/v1"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils"
	"github.com/ray-project/kuberay/ray-operator/controllers/ray/utils/dashboardclient"
	utiltypes "github.com/ray-project/kuberay/ray-operator/controllers/ray/utils/types"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

func (o *operator) startPods(ctx context.Context) error {
	pods, err := o.pods(ctx)
	if err != nil {
		return err
	}
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodRunning {
			continue
		}
		pod.Status.Phase = corev1.PodRunning
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		if err := o.client.Status().Update(ctx, &pod); err != nil {
			return err
		}
	}
	return nil
}

// finishJobs lets every Ray job succeed and its submitter, a Job or a sidecar, exit.
func (o *operator) finishJobs(ctx context.Context) error {
	o.dashboard.finished = true
	now := metav1.Now()
	var jobs batchv1.JobList
	if err := o.client.List(ctx, &jobs, client.InNamespace(o.namespace)); err != nil {
		return err
	}
	for _, job := range jobs.Items {
		job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Conditions: []batchv1.JobCondition{
			{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue, LastTransitionTime: now},
			{Type: batchv1.JobComplete, Status: corev1.ConditionTrue, LastTransitionTime: now},
		}}
		if err := o.client.Status().Update(ctx, &job); err != nil {
			return err
		}
	}
	pods, err := o.pods(ctx)
	if err != nil {
		return err
	}
	for _, pod := range pods {
		if last := pod.Spec.Containers[len(pod.Spec.Containers)-1]; last.Name == utils.SubmitterContainerName {
			exited := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{FinishedAt: now}}
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: last.Name, State: exited}}
			if err := o.client.Status().Update(ctx, &pod); err != nil {
				return err
			}
		}
	}
	return nil
}

// getOrIssue reads an object, but makes up the certificates and keys that mTLS waits for, and a
// Gateway that a service shares with others.
func getOrIssue(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	switch o := obj.(type) {
	case *certmanagerv1.Certificate:
		o.Status.Conditions = []certmanagerv1.CertificateCondition{
			{Type: certmanagerv1.CertificateConditionReady, Status: certmetav1.ConditionTrue},
		}
		return nil
	case *gatewayv1.Gateway:
		// The operator creates those with this suffix itself.
		if !strings.HasSuffix(key.Name, "-gateway") {
			o.Name, o.Namespace = key.Name, key.Namespace
			return nil
		}
	case *corev1.Secret:
		for _, node := range []rayv1.RayNodeType{rayv1.HeadNode, rayv1.WorkerNode} {
			prefix, suffix, _ := strings.Cut(utils.GetTLSSecretName("*", node), "*")
			if strings.HasPrefix(key.Name, prefix) && strings.HasSuffix(key.Name, suffix) {
				o.Data = map[string][]byte{"tls.crt": nil, "tls.key": nil, "ca.crt": nil}
				return nil
			}
		}
	}
	return c.Get(ctx, key, obj, opts...)
}

// provideAccount creates the head's service account, which an autoscaled cluster waits for.
func provideAccount(ctx context.Context, store client.Client, namespace string, spec *rayv1.RayClusterSpec) error {
	if spec == nil || spec.HeadGroupSpec.Template.Spec.ServiceAccountName == "" {
		return nil
	}
	name := spec.HeadGroupSpec.Template.Spec.ServiceAccountName
	if len(validation.IsDNS1123Subdomain(name)) > 0 {
		// No cluster could hold such an account.
		return nil
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: namespace}}
	return client.IgnoreAlreadyExists(store.Create(ctx, account))
}

// dashboard is a healthy Ray that counts what it is asked to run.
type dashboard struct {
	// Never set: the remaining methods are not reached.
	dashboardclient.RayDashboardClientInterface

	finished     bool
	submitted    []string
	serveUpdates int
}

func (d *dashboard) GetDashboardClient(context.Context, manager.Manager) func(*rayv1.RayCluster, string) (dashboardclient.RayDashboardClientInterface, error) {
	return func(*rayv1.RayCluster, string) (dashboardclient.RayDashboardClientInterface, error) { return d, nil }
}

func (d *dashboard) GetHttpProxyClient(manager.Manager) func(string, string, string, int) utils.RayHttpProxyClientInterface {
	return func(string, string, string, int) utils.RayHttpProxyClientInterface { return d }
}

func (d *dashboard) CheckProxyActorHealth(context.Context) error { return nil }
func (d *dashboard) StopJob(context.Context, string) error       { return nil }

func (d *dashboard) SubmitJob(_ context.Context, job *rayv1.RayJob) (string, error) {
	d.submitted = append(d.submitted, job.Status.JobId)
	return job.Status.JobId, nil
}

func (d *dashboard) GetJobInfo(_ context.Context, id string) (*utiltypes.RayJobInfo, error) {
	if d.finished {
		return &utiltypes.RayJobInfo{JobStatus: rayv1.JobStatusSucceeded}, nil
	}
	if slices.Contains(d.submitted, id) {
		return &utiltypes.RayJobInfo{JobStatus: rayv1.JobStatusRunning}, nil
	}
	return nil, apierrors.NewBadRequest("no such job")
}

func (d *dashboard) UpdateDeployments(context.Context, []byte) error {
	d.serveUpdates++
	return nil
}

func (d *dashboard) GetMultiApplicationStatus(context.Context) (map[string]*utiltypes.ServeApplicationStatus, error) {
	return map[string]*utiltypes.ServeApplicationStatus{"app": {Status: rayv1.ApplicationStatusEnum.RUNNING}}, nil
}

// selectedCluster is the cluster that a job's selector names: the given one, or a minimal one.
func selectedCluster(ctx context.Context, server *apiServer, object client.Object, given []byte) (*rayv1.RayCluster, error) {
	var selector map[string]string
	switch o := object.(type) {
	case *rayv1.RayJob:
		selector = o.Spec.ClusterSelector
	case *rayv1.RayCronJob:
		selector = scheduledJob(o).ClusterSelector
	}
	if len(selector) == 0 {
		return nil, nil
	}
	cluster := &rayv1.RayCluster{}
	cluster.Spec.HeadGroupSpec.Template.Spec.Containers = []corev1.Container{{Name: "ray", Image: "example.com/ray:1"}}
	if len(given) > 0 {
		admitted, err := admit(ctx, server, given)
		if err != nil {
			return nil, err
		}
		cluster.Spec = *clusterSpec(admitted)
	}
	cluster.Name, cluster.Namespace = selector[utils.RayClusterLabelKey], object.GetNamespace()
	return cluster, nil
}
