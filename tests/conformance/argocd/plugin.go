package main

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/argoproj/argo-cd/v3/cmpserver"
	"github.com/argoproj/argo-cd/v3/cmpserver/plugin"
	"github.com/argoproj/argo-cd/v3/common"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	"github.com/argoproj/argo-cd/v3/reposerver/repository"
	"github.com/argoproj/argo-cd/v3/util/app/discovery"
	"github.com/argoproj/argo-cd/v3/util/cmp"
	"github.com/argoproj/argo-cd/v3/util/git"
	"k8s.io/apimachinery/pkg/api/resource"
)

// The application controller's default for a call to the repo server.
const repoServerTimeout = time.Minute

type pluginRequest struct {
	// PluginDirectory holds plugin.yaml.
	PluginDirectory string
	// Repository stands for the checkout of the Application's source.
	Repository  string
	Application v1alpha1.Application
}

func (r pluginRequest) appPath() string {
	return filepath.Join(r.Repository, r.Application.Spec.GetSource().Path)
}

type pluginHandler = func(context.Context, pluginRequest) (any, error)

// withPlugin runs the plugin server around a handler. The plugin's commands inherit this
// process's environment, as they inherit the sidecar's.
func withPlugin(handle pluginHandler) pluginHandler {
	return func(ctx context.Context, request pluginRequest) (any, error) {
		config, err := plugin.ReadPluginConfig(request.PluginDirectory)
		if err != nil {
			return nil, err
		}
		scratch, err := os.MkdirTemp("", "cmp")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		err = errors.Join(os.Setenv(common.EnvPluginSockFilePath, scratch), os.Setenv(common.EnvCMPWorkDir, scratch))
		if err != nil {
			return nil, err
		}
		sidecar, err := cmpserver.NewServer(plugin.CMPServerInitConstants{PluginConfig: *config})
		if err != nil {
			return nil, err
		}
		server, err := sidecar.CreateGRPC()
		if err != nil {
			return nil, err
		}
		listener, err := net.Listen("unix", config.Address())
		if err != nil {
			return nil, err
		}
		// A failure to serve reaches the handler as a failed call.
		go func() { _ = server.Serve(listener) }()
		defer server.Stop()

		ctx, cancel := context.WithTimeout(ctx, repoServerTimeout)
		defer cancel()
		return handle(ctx, request)
	}
}

type generated struct {
	Objects []json.RawMessage `json:"objects"`
	// Error is the text that the Application's user would see.
	Error string `json:"error"`
}

// generate takes the repo server's path: it picks the tool, builds the environment and parses the output.
func generate(ctx context.Context, request pluginRequest) (any, error) {
	app := request.Application
	source := app.Spec.GetSource()
	query := &apiclient.ManifestRequest{
		Repo:              &v1alpha1.Repository{Repo: source.RepoURL},
		AppName:           app.Name,
		Namespace:         app.Spec.Destination.Namespace,
		ProjectName:       app.Spec.Project,
		ApplicationSource: &source,
		KubeVersion:       "1.34.0",
	}
	revision := strings.Repeat("0", 40)
	response, err := repository.GenerateManifests(ctx, request.appPath(), request.Repository, revision,
		query, false, git.NoopCredsStore{}, resource.MustParse("10M"), nil)
	result := generated{Objects: []json.RawMessage{}}
	if err != nil {
		result.Error = err.Error()
		return result, nil
	}
	for _, manifest := range response.Manifests {
		result.Objects = append(result.Objects, json.RawMessage(manifest))
	}
	return result, nil
}

// announce answers with the parameters that the UI would offer.
func announce(ctx context.Context, request pluginRequest) (any, error) {
	source := request.Application.Spec.GetSource()
	if source.Plugin == nil {
		return nil, errors.New("the Application has no plugin block")
	}
	env, err := source.Plugin.Parameters.Environ()
	if err != nil {
		return nil, err
	}
	env = append(env, "ARGOCD_APP_NAME="+request.Application.Name, "ARGOCD_APP_SOURCE_PATH="+source.Path)
	connection, client, err := discovery.DetectConfigManagementPlugin(ctx, request.appPath(), request.Repository,
		source.Plugin.Name, env, nil)
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	stream, err := client.GetParametersAnnouncement(ctx)
	if err != nil {
		return nil, err
	}
	if err := cmp.SendRepoStream(ctx, request.appPath(), request.Repository, stream, env, nil); err != nil {
		return nil, err
	}
	response, err := stream.CloseAndRecv()
	return response.GetParameterAnnouncements(), err
}

// discover answers with the tool that Argo CD picks for an Application that names none.
func discover(ctx context.Context, request pluginRequest) (any, error) {
	return discovery.AppType(ctx, request.appPath(), request.Repository, nil, nil, nil)
}
