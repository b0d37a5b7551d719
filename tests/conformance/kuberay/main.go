// Command kuberay-oracle answers questions about ray.io objects with KubeRay's own code and a real
// API server. It reads one JSON request a line and writes {"result": ...} or {"error": "..."}.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/go-logr/logr"
	"github.com/ray-project/kuberay/ray-operator/pkg/features"
	utilfeature "k8s.io/apiserver/pkg/util/feature"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

type request struct {
	Op     string          `json:"op"`
	Gates  map[string]bool `json:"gates"`
	Object json.RawMessage `json:"object"`

	Cluster  json.RawMessage `json:"cluster"`  // verdict, build: the cluster that a job selects
	Edited   json.RawMessage `json:"edited"`   // effect: the object after the edit
	Finished bool            `json:"finished"` // effect: the job ends before the edit
	Type     string          `json:"type"`     // merge: Container or PodSpec
	Patch    json.RawMessage `json:"patch"`    // merge
}

func main() {
	if len(os.Args) != 2 || os.Args[1] == "" {
		log.Fatal("usage: kuberay-oracle KUBECONFIG (of a throwaway API server with KubeRay's CRDs)")
	}
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())

	server, err := connect(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	// KubeRay prints a line when it shortens a name, which must not land among the answers.
	os.Stdout = nil
	for {
		var req request
		if err := in.Decode(&req); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		result, err := answer(context.Background(), server, req)
		reply := map[string]any{"result": result}
		if err != nil {
			reply = map[string]any{"error": err.Error()}
		}
		if err := out.Encode(reply); err != nil {
			log.Fatal(err)
		}
	}
}

func answer(ctx context.Context, server *apiServer, req request) (any, error) {
	if err := setGates(req.Gates); err != nil {
		return nil, err
	}
	switch req.Op {
	case "verdict":
		return judge(ctx, server, req)
	case "build":
		return build(ctx, server, req)
	case "totals":
		return sumUp(ctx, server, req)
	case "merge":
		return merge(req)
	case "stored":
		return store(ctx, server, req)
	case "effect":
		return observeEdit(ctx, server, req)
	}
	return nil, fmt.Errorf("unknown op %q", req.Op)
}

// Gates are global in KubeRay, so each request first undoes those of the one before.
var gateDefaults = map[string]bool{}

func setGates(gates map[string]bool) error {
	gate := utilfeature.DefaultMutableFeatureGate
	if err := gate.SetFromMap(gateDefaults); err != nil {
		return err
	}
	known := map[string]bool{}
	for name := range gate.GetAll() {
		known[string(name)] = features.Enabled(name)
	}
	for name := range gates {
		enabled, ok := known[name]
		if !ok {
			return fmt.Errorf("unknown feature gate %q", name)
		}
		gateDefaults[name] = enabled
	}
	return gate.SetFromMap(gates)
}
