package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	rayv1 "github.com/ray-project/kuberay/ray-operator/apis/ray/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

var scheme = runtime.NewScheme()

func init() {
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(rayv1.AddToScheme(scheme))
	utilruntime.Must(certmanagerv1.AddToScheme(scheme))
	utilruntime.Must(gatewayv1.Install(scheme))
}

type apiServer struct{ client.WithWatch }

func connect(kubeconfig string) (*apiServer, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	return &apiServer{c}, err
}

// A refusal is an answer of the real components. Every other error is a fault of the rig.
type refusal struct {
	By      string `json:"by"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return fmt.Sprintf("refused by %s: %s", r.By, r.Message) }

// asRefusal separates "the object is bad" from "the server is unwell".
func asRefusal(err error) error {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		switch status.Status().Code {
		case http.StatusBadRequest, http.StatusUnprocessableEntity, http.StatusRequestEntityTooLarge:
			return &refusal{"apiserver", err.Error()}
		}
		// A Service whose health check has one of its own node ports is refused as an internal error.
		if strings.Contains(err.Error(), "failed to allocate requested HealthCheck NodePort") {
			return &refusal{"apiserver", err.Error()}
		}
	}
	if meta.IsNoMatchError(err) {
		return &refusal{"apiserver", err.Error()}
	}
	return err
}

func parse(raw json.RawMessage) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(raw); err != nil {
		return nil, &refusal{"apiserver", err.Error()}
	}
	return object, nil
}

// defaulted returns the object as the operator would read it after a strict create.
func (s *apiServer) defaulted(ctx context.Context, raw json.RawMessage) (client.Object, error) {
	object, err := parse(raw)
	if err != nil {
		return nil, err
	}
	if namespace, _, err := unstructured.NestedString(object.Object, "metadata", "namespace"); err == nil {
		object.SetNamespace(cmp.Or(namespace, "default"))
	}
	// The client cannot even form a URL from these.
	if ns := object.GetNamespace(); ns == "" || len(rest.IsValidPathSegmentName(ns)) > 0 {
		return nil, &refusal{"apiserver", "metadata.namespace is unusable"}
	}
	generated := object.GetName() == ""
	if err := s.Create(ctx, object, client.DryRunAll, client.FieldValidation("Strict")); err != nil {
		return nil, asRefusal(err)
	}
	if name := object.GetName(); generated {
		// A random suffix would make builds differ.
		object.SetName(name[:len(name)-5] + "xxxxx")
	}
	stored, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if object.GetAPIVersion() != rayv1.SchemeGroupVersion.String() {
		// The CRDs convert by relabelling, and the operator reads v1 with its defaults.
		object.SetAPIVersion(rayv1.SchemeGroupVersion.String())
		object.SetManagedFields(nil)
		if stored, err = object.MarshalJSON(); err != nil {
			return nil, err
		}
		return s.defaulted(ctx, stored)
	}
	typed, err := scheme.New(rayv1.SchemeGroupVersion.WithKind(object.GetKind()))
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(stored, typed); err != nil {
		return nil, &refusal{"operator", "cannot decode into the Go type: " + err.Error()}
	}
	return typed.(client.Object), nil
}
