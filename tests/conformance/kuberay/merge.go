package main

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

var mergeTypes = map[string]any{"Container": corev1.Container{}, "PodSpec": corev1.PodSpec{}}

func merge(req request) (json.RawMessage, error) {
	schema, ok := mergeTypes[req.Type]
	if !ok {
		return nil, fmt.Errorf("unknown type %q", req.Type)
	}
	return strategicpatch.StrategicMergePatch(req.Object, req.Patch, schema)
}
