# Serve configs and runtime environments that test_ray_configs.py tries on every Ray, as they are and mutated.
# Between them they use every key of the newest Ray.

# Top levels. Each gets an application.
serve:
- proxy_location: HeadOnly
  target_capacity: 50
  config_id: first
  http_options: {host: 0.0.0.0, port: 8000, root_path: /api, request_timeout_s: 2.5, keep_alive_timeout_s: 5}
  grpc_options: {port: 9000, grpc_servicer_functions: [a.b], request_timeout_s: 2, enable_reflection: false}
- http_options: {ssl_keyfile: key, ssl_certfile: cert, ssl_keyfile_password: word, ssl_ca_certs: ca}
  logging_config: {encoding: JSON, log_level: DEBUG, logs_dir: logs, enable_access_log: true, additional_log_standard_attrs: [name]}
- controller_options: {runtime_env: {env_vars: {A: b}}}
  tracing_config: {enabled: true, exporter_import_path: "a:b", sampling_ratio: 0.5}
- applications:
  - {name: a, import_path: "a:app", route_prefix: /a, args: {model: small}, logging_config: {log_level: 20}}
  - {name: b, import_path: b.app, autoscaling_policy: {policy_function: "a:b", policy_kwargs: {a: 1}}}
- applications:
  - {import_path: "a:app", external_scaler_enabled: true, deployments: [{name: D, num_replicas: 2}]}
- applications:
  - import_path: "a:app"
    runtime_env: {pip: [a], env_vars: {A: b}}
    deployments: [{name: D, ray_actor_options: {runtime_env: {pip: [b], env_vars: {B: c}}}}]

# Each gets a name.
deployments:
- num_replicas: 2
  max_ongoing_requests: 5
  max_queued_requests: -1
  max_replicas_per_node: 2
  user_config: {threshold: 1}
  graceful_shutdown_wait_loop_s: 2
  graceful_shutdown_timeout_s: 20
  health_check_period_s: 10
  health_check_timeout_s: 30
  rolling_update_percentage: 0.5
  max_surge_percent: 25
  logging_config: {encoding: TEXT}
  backpressure_config: {status_code: 429, retry_after_s: 1}
- autoscaling_config:
    min_replicas: 2
    initial_replicas: 2
    max_replicas: 4
    target_ongoing_requests: 2
    metrics_interval_s: 10
    look_back_period_s: 30
    smoothing_factor: 1
    upscale_smoothing_factor: 1
    downscale_smoothing_factor: 1
    upscaling_factor: 1
    downscaling_factor: 1
    upscale_delay_s: 0
    downscale_delay_s: 0
    downscale_to_zero_delay_s: 0
    aggregation_function: Max
    policy: {policy_function: "a:b"}
- {num_replicas: auto, autoscaling_config: {min_replicas: 2}}
- ray_actor_options:
    num_cpus: 0.5
    num_gpus: 1
    memory: 1000000
    resources: {disk: 1, TPU: 4}
    accelerator_type: L4
    label_selector: {example.com/zone: "!in(a, b)"}
    fallback_strategy: [{label_selector: {zone: a}}]
- ray_actor_options: {num_cpus: 2, num_gpus: 1, resources: {disk: 1}}
  placement_group_bundles: [{CPU: 2, GPU: 1, disk: 1}, {GPU: 1}]
  placement_group_strategy: STRICT_PACK
  placement_group_bundle_label_selector: [{zone: a}]
- request_router_config:
    request_router_class: "a:B"
    request_router_kwargs: {a: 1}
    request_routing_stats_period_s: 10
    request_routing_stats_timeout_s: 30
    initial_backoff_s: 0.1
    backoff_multiplier: 2
    max_backoff_s: 1
- num_replicas: 4
  gang_scheduling_config: {gang_size: 2, gang_placement_strategy: SPREAD, runtime_failure_policy: RESTART_GANG}
- {num_replicas: auto, autoscaling_config: {min_replicas: 2, max_replicas: 4}, gang_scheduling_config: {gang_size: 2}}
- deployment_actors:
  - {name: a, actor_class: "a:B", init_args: [1], init_kwargs: {a: 1}, actor_options: {num_cpus: 0}}
  - {name: b, actor_class: "a:B"}

# Each goes to a job in both modes, to an application and to a deployment.
environments:
- working_dir: https://example.com/code.zip
  py_modules: [s3://bucket/a.whl]
  excludes: [data]
  env_vars: {A: b}
  preload_modules: [torch.nn]
  config: {setup_timeout_seconds: 60, eager_install: false, log_files: [log]}
- pip: {packages: [a], pip_check: true, pip_version: ==25.0, pip_install_options: [--no-deps]}
- uv: {packages: [a], uv_check: true, uv_version: ==0.9, uv_pip_install_options: [--no-deps]}
- {conda: {dependencies: [a]}, py_executable: python, java_jars: [a], nsight: default, rocprof_sys: default}
- {image_uri: "example.com/a:1", env_vars: {A: b}}
- {container: {image: "example.com/a:1"}}
- {pip: [a], worker_process_setup_hook: a.b}

# These are tried only as they are. Some Ray refuses most of them.
odd:
  serve:
  - {http_options: {location: EveryNode, request_timeout_s: "30"}}
  - {http_options: {ssl_keyfile: key}}
  - {logging_config: {log_level: info}}
  - {proxy_location: NoServer}
  - {controller_options: {runtime_env: {pip: [a]}}}
  - applications: [{import_path: "a:b", port: 8000}]
  - applications: [{import_path: "a:b", host: 0.0.0.0}]
  - applications: [{importPath: "a:b"}]
  - applications: [{import_path: "a:b:c"}]
  - applications: [{import_path: "a:b", route_prefix: /a/}]
  - applications: [{import_path: "a:b", route_prefix: "/{a}"}]
  - applications: [{name: a, import_path: "a:b", route_prefix: null}, {name: b, import_path: "a:b", route_prefix: null}]
  - applications: [{import_path: "a:b", external_scaler_enabled: true, deployments: [{name: D, num_replicas: auto}]}]
  - applications:
    - {import_path: "a:b", runtime_env: {pip: [a]}, deployments: [{name: D, ray_actor_options: {runtime_env: {uv: [a]}}}]}
  - applications:
    - {import_path: "a:b", runtime_env: {pip: [a]}, deployments: [{name: D, ray_actor_options: {runtime_env: {pip: null, uv: [a]}}}]}
  - applications:
    - {import_path: "a:b", runtime_env: {image_uri: a}, deployments: [{name: D, ray_actor_options: {runtime_env: {pip: [a]}}}]}
  - applications:
    - {import_path: "a:b", runtime_env: {pip: [a]}, deployments: [{name: D, ray_actor_options: {runtime_env: {image_uri: a}}}]}
  deployments:
  - {max_concurrent_queries: 7, route_prefix: /a}
  - {user_config: [1, 2]}
  - {num_replicas: 2, autoscaling_config: {}}
  - {autoscaling_config: {min_replicas: 5, max_replicas: 2}}
  - {autoscaling_config: {min_replicas: 2}}
  - {autoscaling_config: {initial_replicas: 0}}
  - {autoscaling_config: {min_replicas: 1, max_replica: 4}}
  - {autoscaling_config: {target_num_ongoing_requests_per_replica: 2}}
  - {ray_actor_options: {num_cpus: 500m}}
  - {ray_actor_options: {memory: 2Gi}}
  - {ray_actor_options: {max_restarts: 1, object_store_memory: 1}}
  - {ray_actor_options: {resources: {CPU: 1}}}
  - {ray_actor_options: {resources: {memory: 1}}}
  - {ray_actor_options: {resources: {bundle: 1}}}
  - {ray_actor_options: {resources: {neuron_cores: 0.5}}}
  - {ray_actor_options: {resources: {HPU: 0.5}}}
  - {ray_actor_options: {label_selector: {a b: c}}}
  - {placement_group_bundles: [{CPU: 1}], max_replicas_per_node: 1}
  - {placement_group_bundles: [{GPU: 1}]}
  - {placement_group_bundles: [{GPU: 1}], ray_actor_options: {num_gpus: 1}}
  - {placement_group_bundles: [{CPU: 1}], placement_group_bundle_label_selector: [{a: b}, {a: c}]}
  - {gang_scheduling_config: {gang_size: 1}, max_replicas_per_node: 1}
  - {gang_scheduling_config: {gang_size: 1}, placement_group_strategy: PACK}
  - {gang_scheduling_config: {gang_size: 1, runtime_failure_policy: RESTART_REPLICA}}
  environments:
  - {working_dir: "https://github.com/org/repo"}
  - {working_dir: "s3://bucket/code/"}
  - {working_dir: "https://example.com/a.zip?token=b#c"}
  - {working_dir: "https://example.com/get?file=a.zip"}
  - {working_dir: "HTTPS://example.com/a.zip"}
  - {working_dir: "https://example.com/a.ZIP"}
  - {working_dir: "http://example.com/a.zip"}
  - {working_dir: "git://example.com/a.zip"}
  - {working_dir: "gs://bucket/a.tar.gz"}
  - {working_dir: "azure://bucket/a.tgz"}
  - {working_dir: "abfss://a@b.example.com/a.tar.xz"}
  - {working_dir: "s3://bucket/a.tar.bz2"}
  - {working_dir: "s3://bucket/a.whl"}
  - {working_dir: "file:///code"}
  - {working_dir: "file:///code.zip"}
  - {working_dir: "local:///code"}
  - {working_dir: "local://code"}
  - {working_dir: "local:///code.zip"}
  - {working_dir: "gcs://package"}
  - {working_dir: "gcs://package.zip"}
  - {working_dir: ./code}
  - {py_modules: ["gs://bucket/a.tar.gz", "local:///code"]}
  - {py_modules: ["gs://bucket/a.py"]}
  - {workingDir: "s3://bucket/a.zip"}
  - {pip: requirements.txt}
  - {pip: {packages: requirements.txt}}
  - {pip: {package: [a]}}
  - {pip: [], uv: [a]}
  - {pip: [a], conda: base}
  - {pip: [a], conda: null}
  - {image_uri: "a:1", pip: [a]}
  - {image_uri: "a:1", plugin: a}
  - {image_uri: "", pip: [a]}
  - {image_uri: "a:1", container: {image: "a:1"}}
  - {container: {image: "a:1"}, working_dir: "s3://bucket/a.zip"}
