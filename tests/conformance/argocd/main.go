// Command argocd-driver runs parts of Argo CD without an installation of it.
// Each subcommand reads one JSON request on stdin and writes one JSON answer on stdout.
// Argo CD's own log goes to stderr.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/argoproj/argo-cd/v3/common"
	"github.com/argoproj/argo-cd/v3/util/settings"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"
)

const argoNamespace = "argocd"

var subcommands = map[string]func() error{
	"generate": answer(withPlugin(generate)),
	"announce": answer(withPlugin(announce)),
	"discover": answer(withPlugin(discover)),
	"health":   answer(assessHealth),
	"compare":  answer(compare),
	"sync":     answer(synchronize),
}

func main() {
	if len(os.Args) != 2 || subcommands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: argocd-driver generate|announce|discover|health|compare|sync <request.json")
		os.Exit(2)
	}
	if err := subcommands[os.Args[1]](); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// answer connects a handler to stdin and stdout.
func answer[Request any](handle func(context.Context, Request) (any, error)) func() error {
	return func() error {
		var request Request
		decoder := json.NewDecoder(os.Stdin)
		// A misspelt field in an Application must fail its test.
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			return fmt.Errorf("reading the request: %w", err)
		}
		ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
		defer cancel()
		result, err := handle(ctx, request)
		if err != nil {
			return err
		}
		return json.NewEncoder(os.Stdout).Encode(result)
	}
}

// newSettings reads data as Argo CD reads the data of argocd-cm.
func newSettings(ctx context.Context, data map[string]string) *settings.SettingsManager {
	meta := func(name string) metav1.ObjectMeta {
		labels := map[string]string{"app.kubernetes.io/part-of": "argocd"}
		return metav1.ObjectMeta{Name: name, Namespace: argoNamespace, Labels: labels}
	}
	client := fake.NewClientset(
		&corev1.ConfigMap{ObjectMeta: meta(common.ArgoCDConfigMapName), Data: data},
		&corev1.Secret{ObjectMeta: meta(common.ArgoCDSecretName)},
	)
	return settings.NewSettingsManager(ctx, client, argoNamespace)
}
