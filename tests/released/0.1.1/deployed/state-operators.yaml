# Recorded from the release by tests/released/record.py. Do not edit.
version: 4
terraform_version: 1.15.5
serial: 25
lineage: 70009d00-3253-2fc4-d540-24bc05de1eec
outputs: {}
resources:
- mode: managed
  type: kubernetes_cluster_role_binding_v1
  name: janitor
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: janitor
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/ClusterRoleBinding//janitor'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: janitor
        resource_version: '266'
        uid: 85bf263c-e59d-41fb-a667-204efd1d5d6e
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: janitor}
      subject:
      - {api_group: '', kind: ServiceAccount, name: janitor, namespace: tools}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: janitor}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_v1.janitor, kubernetes_service_account_v1.tools_janitor,
      terraform_data.project_home, terraform_data.shape_janitor]
- mode: managed
  type: kubernetes_cluster_role_binding_v1
  name: widgets
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: widgets
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/ClusterRoleBinding//widgets'}
        generate_name: ''
        generation: 0
        labels: {kubegrant/project: acme}
        name: widgets
        resource_version: '265'
        uid: d5c63f65-7d1c-477b-a4d0-28c5686a97db
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: widgets}
      subject:
      - {api_group: '', kind: ServiceAccount, name: widgets, namespace: widgets}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: widgets}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_v1.widgets, kubernetes_service_account_v1.widgets_widgets,
      terraform_data.project_home, terraform_data.shape_clusterrolebinding_widgets, terraform_data.shape_widgets]
- mode: managed
  type: kubernetes_cluster_role_v1
  name: janitor
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      aggregation_rule: []
      id: janitor
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/ClusterRole//janitor'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: janitor
        resource_version: '264'
        uid: 70a633cb-32e5-4c9b-8b81-29f8f857f8d7
      rule:
      - api_groups: ['']
        non_resource_urls: null
        resource_names: null
        resources: [pods]
        verbs: [list, watch]
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: janitor}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, terraform_data.project_home, terraform_data.shape_janitor]
- mode: managed
  type: kubernetes_cluster_role_v1
  name: widgets
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      aggregation_rule: []
      id: widgets
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/ClusterRole//widgets'}
        generate_name: ''
        generation: 0
        labels: {kubegrant/project: acme}
        name: widgets
        resource_version: '262'
        uid: 38d1b5e9-41e9-4d4a-bb50-7dd1e6a0fe3e
      rule:
      - api_groups: [example.com]
        non_resource_urls: null
        resource_names: null
        resources: [widgets]
        verbs: [get, list, watch]
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: widgets}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, terraform_data.project_home, terraform_data.shape_widgets]
- mode: managed
  type: kubernetes_deployment_v1
  name: tools_janitor
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      id: tools/janitor
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/Deployment.apps/tools/janitor'}
        generate_name: ''
        generation: 1
        labels: {app.kubernetes.io/managed-by: kubegrant, app.kubernetes.io/name: janitor, kubegrant/project: acme}
        name: janitor
        namespace: tools
        resource_version: '274'
        uid: ad6cb1b1-cf47-4afa-9b62-da0b8720097a
      spec:
      - min_ready_seconds: 0
        paused: false
        progress_deadline_seconds: 600
        replicas: '1'
        revision_history_limit: 10
        selector:
        - match_expressions: []
          match_labels: {app.kubernetes.io/name: janitor}
        strategy:
        - rolling_update:
          - {max_surge: 25%, max_unavailable: 25%}
          type: RollingUpdate
        template:
        - metadata:
          - annotations: null
            generate_name: ''
            generation: 0
            labels: {app.kubernetes.io/name: janitor}
            name: ''
            namespace: ''
            resource_version: ''
            uid: ''
          spec:
          - active_deadline_seconds: 0
            affinity: []
            automount_service_account_token: true
            container:
            - args: [--leader-elect=true]
              command: null
              env: []
              env_from: []
              image: example.com/janitor:v1
              image_pull_policy: IfNotPresent
              lifecycle: []
              liveness_probe:
              - exec: []
                failure_threshold: 3
                grpc: []
                http_get:
                - host: ''
                  http_header: []
                  path: /healthz
                  port: '8081'
                  scheme: HTTP
                initial_delay_seconds: 15
                period_seconds: 20
                success_threshold: 1
                tcp_socket: []
                timeout_seconds: 1
              name: manager
              port: []
              readiness_probe:
              - exec: []
                failure_threshold: 3
                grpc: []
                http_get:
                - host: ''
                  http_header: []
                  path: /readyz
                  port: '8081'
                  scheme: HTTP
                initial_delay_seconds: 5
                period_seconds: 10
                success_threshold: 1
                tcp_socket: []
                timeout_seconds: 1
              resources:
              - limits: {memory: 256Mi}
                requests: {cpu: 10m, memory: 64Mi}
              security_context:
              - allow_privilege_escalation: false
                capabilities:
                - add: null
                  drop: [ALL]
                privileged: false
                read_only_root_filesystem: true
                run_as_group: ''
                run_as_non_root: true
                run_as_user: ''
                se_linux_options: []
                seccomp_profile: []
              startup_probe: []
              stdin: false
              stdin_once: false
              termination_message_path: /dev/termination-log
              termination_message_policy: File
              tty: false
              volume_device: []
              volume_mount: []
              working_dir: ''
            dns_config: []
            dns_policy: ClusterFirst
            enable_service_links: true
            host_aliases: []
            host_ipc: false
            host_network: false
            host_pid: false
            hostname: ''
            image_pull_secrets: []
            init_container: []
            node_name: ''
            node_selector: null
            os: []
            priority_class_name: ''
            readiness_gate: []
            restart_policy: Always
            runtime_class_name: ''
            scheduler_name: default-scheduler
            security_context:
            - fs_group: ''
              fs_group_change_policy: ''
              run_as_group: ''
              run_as_non_root: true
              run_as_user: ''
              se_linux_options: []
              seccomp_profile:
              - {localhost_profile: '', type: RuntimeDefault}
              supplemental_groups: null
              sysctl: []
              windows_options: []
            service_account_name: janitor
            share_process_namespace: false
            subdomain: ''
            termination_grace_period_seconds: 30
            toleration: []
            topology_spread_constraint: []
            volume: []
      timeouts: null
      wait_for_rollout: false
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: apps/v1, kind: Deployment, name: janitor, namespace: tools}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjo2MDAwMDAwMDAwMDAsImRlbGV0ZSI6NjAwMDAwMDAwMDAwLCJ1cGRhdGUiOjYwMDAwMDAwMDAwMH0sInNjaGVtYV92ZXJzaW9uIjoiMSJ9
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_binding_v1.janitor, kubernetes_cluster_role_v1.janitor,
      kubernetes_manifest.lease_tools_janitor-example-com__a898a31de26a, kubernetes_role_binding_v1.tools_janitor-leader-election, kubernetes_role_v1.tools_janitor-leader-election,
      kubernetes_service_account_v1.tools_janitor, terraform_data.project_home, terraform_data.pull-secrets_tools_janitor, terraform_data.shape_janitor]
- mode: managed
  type: kubernetes_manifest
  name: configmap_widgets_settings
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      computed_fields: [metadata.labels, metadata.annotations, data]
      field_manager:
      - {force_conflicts: true, name: kubegrant}
      manifest:
        value:
          apiVersion: v1
          data: {level: info}
          kind: ConfigMap
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/ConfigMap/widgets/settings'}
            labels: {kubegrant/project: acme}
            name: settings
            namespace: widgets
        type:
        - object
        - apiVersion: string
          data:
          - object
          - {level: string}
          kind: string
          metadata:
          - object
          - annotations:
            - object
            - {kubegrant/owner: string}
            labels:
            - object
            - {kubegrant/project: string}
            name: string
            namespace: string
      object:
        value:
          apiVersion: v1
          binaryData: null
          data: {level: info}
          immutable: null
          kind: ConfigMap
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/ConfigMap/widgets/settings'}
            creationTimestamp: null
            deletionGracePeriodSeconds: null
            deletionTimestamp: null
            finalizers: null
            generateName: null
            generation: null
            labels: {kubegrant/project: acme}
            managedFields: null
            name: settings
            namespace: widgets
            ownerReferences: null
            resourceVersion: null
            selfLink: null
            uid: null
        type:
        - object
        - apiVersion: string
          binaryData: [map, string]
          data: [map, string]
          immutable: bool
          kind: string
          metadata:
          - object
          - annotations: [map, string]
            creationTimestamp: string
            deletionGracePeriodSeconds: number
            deletionTimestamp: string
            finalizers: [list, string]
            generateName: string
            generation: number
            labels: [map, string]
            managedFields:
            - tuple
            - - - object
                - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
            name: string
            namespace: string
            ownerReferences:
            - list
            - - object
              - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
            resourceVersion: string
            selfLink: string
            uid: string
      timeouts: []
      wait: []
      wait_for: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: ConfigMap, name: settings, namespace: widgets}
- mode: managed
  type: kubernetes_manifest
  name: daemonset_widgets_agent
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      computed_fields: [metadata.labels, metadata.annotations, spec]
      field_manager:
      - {force_conflicts: true, name: kubegrant}
      manifest:
        value:
          apiVersion: apps/v1
          kind: DaemonSet
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/DaemonSet.apps/widgets/agent'}
            labels: {kubegrant/project: acme}
            name: agent
            namespace: widgets
          spec:
            selector:
              matchLabels: {app: agent}
            template:
              metadata:
                labels: {app: agent}
              spec:
                containers:
                - {image: 'example.com/agent:v1', name: agent}
                serviceAccountName: widgets
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations:
            - object
            - {kubegrant/owner: string}
            labels:
            - object
            - {kubegrant/project: string}
            name: string
            namespace: string
          spec:
          - object
          - selector:
            - object
            - matchLabels:
              - object
              - {app: string}
            template:
            - object
            - metadata:
              - object
              - labels:
                - object
                - {app: string}
              spec:
              - object
              - containers:
                - tuple
                - - - object
                    - {image: string, name: string}
                serviceAccountName: string
      object:
        value:
          apiVersion: apps/v1
          kind: DaemonSet
          metadata:
            annotations: {deprecated.daemonset.template.generation: '1', kubegrant/owner: 'acme/spec:operators/DaemonSet.apps/widgets/agent'}
            creationTimestamp: null
            deletionGracePeriodSeconds: null
            deletionTimestamp: null
            finalizers: null
            generateName: null
            generation: null
            labels: {kubegrant/project: acme}
            managedFields: null
            name: agent
            namespace: widgets
            ownerReferences: null
            resourceVersion: null
            selfLink: null
            uid: null
          spec:
            minReadySeconds: null
            revisionHistoryLimit: 10
            selector:
              matchExpressions: null
              matchLabels: {app: agent}
            template:
              metadata:
                annotations: null
                creationTimestamp: null
                deletionGracePeriodSeconds: null
                deletionTimestamp: null
                finalizers: null
                generateName: null
                generation: null
                labels: {app: agent}
                managedFields: null
                name: null
                namespace: null
                ownerReferences: null
                resourceVersion: null
                selfLink: null
                uid: null
              spec:
                activeDeadlineSeconds: null
                affinity:
                  nodeAffinity:
                    preferredDuringSchedulingIgnoredDuringExecution: null
                    requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: null}
                  podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: null, requiredDuringSchedulingIgnoredDuringExecution: null}
                  podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: null, requiredDuringSchedulingIgnoredDuringExecution: null}
                automountServiceAccountToken: null
                containers:
                - args: null
                  command: null
                  env: null
                  envFrom: null
                  image: example.com/agent:v1
                  imagePullPolicy: IfNotPresent
                  lifecycle:
                    postStart:
                      exec: {command: null}
                      httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                      sleep: {seconds: null}
                      tcpSocket: {host: null, port: null}
                    preStop:
                      exec: {command: null}
                      httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                      sleep: {seconds: null}
                      tcpSocket: {host: null, port: null}
                    stopSignal: null
                  livenessProbe:
                    exec: {command: null}
                    failureThreshold: null
                    grpc: {port: null, service: null}
                    httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                    initialDelaySeconds: null
                    periodSeconds: null
                    successThreshold: null
                    tcpSocket: {host: null, port: null}
                    terminationGracePeriodSeconds: null
                    timeoutSeconds: null
                  name: agent
                  ports: null
                  readinessProbe:
                    exec: {command: null}
                    failureThreshold: null
                    grpc: {port: null, service: null}
                    httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                    initialDelaySeconds: null
                    periodSeconds: null
                    successThreshold: null
                    tcpSocket: {host: null, port: null}
                    terminationGracePeriodSeconds: null
                    timeoutSeconds: null
                  resizePolicy: null
                  resources: {claims: null, limits: null, requests: null}
                  restartPolicy: null
                  restartPolicyRules: null
                  securityContext:
                    allowPrivilegeEscalation: null
                    appArmorProfile: {localhostProfile: null, type: null}
                    capabilities: {add: null, drop: null}
                    privileged: null
                    procMount: null
                    readOnlyRootFilesystem: null
                    runAsGroup: null
                    runAsNonRoot: null
                    runAsUser: null
                    seLinuxOptions: {level: null, role: null, type: null, user: null}
                    seccompProfile: {localhostProfile: null, type: null}
                    windowsOptions: {gmsaCredentialSpec: null, gmsaCredentialSpecName: null, hostProcess: null, runAsUserName: null}
                  startupProbe:
                    exec: {command: null}
                    failureThreshold: null
                    grpc: {port: null, service: null}
                    httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                    initialDelaySeconds: null
                    periodSeconds: null
                    successThreshold: null
                    tcpSocket: {host: null, port: null}
                    terminationGracePeriodSeconds: null
                    timeoutSeconds: null
                  stdin: null
                  stdinOnce: null
                  terminationMessagePath: /dev/termination-log
                  terminationMessagePolicy: File
                  tty: null
                  volumeDevices: null
                  volumeMounts: null
                  workingDir: null
                dnsConfig: {nameservers: null, options: null, searches: null}
                dnsPolicy: ClusterFirst
                enableServiceLinks: null
                ephemeralContainers: null
                hostAliases: null
                hostIPC: null
                hostNetwork: null
                hostPID: null
                hostUsers: null
                hostname: null
                hostnameOverride: null
                imagePullSecrets: null
                initContainers: null
                nodeName: null
                nodeSelector: null
                os: {name: null}
                overhead: null
                preemptionPolicy: null
                priority: null
                priorityClassName: null
                readinessGates: null
                resourceClaims: null
                resources: {claims: null, limits: null, requests: null}
                restartPolicy: Always
                runtimeClassName: null
                schedulerName: default-scheduler
                schedulingGates: null
                securityContext:
                  appArmorProfile: {localhostProfile: null, type: null}
                  fsGroup: null
                  fsGroupChangePolicy: null
                  runAsGroup: null
                  runAsNonRoot: null
                  runAsUser: null
                  seLinuxChangePolicy: null
                  seLinuxOptions: {level: null, role: null, type: null, user: null}
                  seccompProfile: {localhostProfile: null, type: null}
                  supplementalGroups: null
                  supplementalGroupsPolicy: null
                  sysctls: null
                  windowsOptions: {gmsaCredentialSpec: null, gmsaCredentialSpecName: null, hostProcess: null, runAsUserName: null}
                serviceAccount: widgets
                serviceAccountName: widgets
                setHostnameAsFQDN: null
                shareProcessNamespace: null
                subdomain: null
                terminationGracePeriodSeconds: 30
                tolerations: null
                topologySpreadConstraints: null
                volumes: null
            updateStrategy:
              rollingUpdate: {maxSurge: '0', maxUnavailable: '1'}
              type: RollingUpdate
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations: [map, string]
            creationTimestamp: string
            deletionGracePeriodSeconds: number
            deletionTimestamp: string
            finalizers: [list, string]
            generateName: string
            generation: number
            labels: [map, string]
            managedFields:
            - tuple
            - - - object
                - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
            name: string
            namespace: string
            ownerReferences:
            - list
            - - object
              - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
            resourceVersion: string
            selfLink: string
            uid: string
          spec:
          - object
          - minReadySeconds: number
            revisionHistoryLimit: number
            selector:
            - object
            - matchExpressions:
              - list
              - - object
                - key: string
                  operator: string
                  values: [list, string]
              matchLabels: [map, string]
            template:
            - object
            - metadata:
              - object
              - annotations: [map, string]
                creationTimestamp: string
                deletionGracePeriodSeconds: number
                deletionTimestamp: string
                finalizers: [list, string]
                generateName: string
                generation: number
                labels: [map, string]
                managedFields:
                - tuple
                - - - object
                    - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
                name: string
                namespace: string
                ownerReferences:
                - list
                - - object
                  - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
                resourceVersion: string
                selfLink: string
                uid: string
              spec:
              - object
              - activeDeadlineSeconds: number
                affinity:
                - object
                - nodeAffinity:
                  - object
                  - preferredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - preference:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchFields:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                        weight: number
                    requiredDuringSchedulingIgnoredDuringExecution:
                    - object
                    - nodeSelectorTerms:
                      - list
                      - - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchFields:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                  podAffinity:
                  - object
                  - preferredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - podAffinityTerm:
                        - object
                        - labelSelector:
                          - object
                          - matchExpressions:
                            - list
                            - - object
                              - key: string
                                operator: string
                                values: [list, string]
                            matchLabels: [map, string]
                          matchLabelKeys: [list, string]
                          mismatchLabelKeys: [list, string]
                          namespaceSelector:
                          - object
                          - matchExpressions:
                            - list
                            - - object
                              - key: string
                                operator: string
                                values: [list, string]
                            matchLabels: [map, string]
                          namespaces: [list, string]
                          topologyKey: string
                        weight: number
                    requiredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - labelSelector:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchLabels: [map, string]
                        matchLabelKeys: [list, string]
                        mismatchLabelKeys: [list, string]
                        namespaceSelector:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchLabels: [map, string]
                        namespaces: [list, string]
                        topologyKey: string
                  podAntiAffinity:
                  - object
                  - preferredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - podAffinityTerm:
                        - object
                        - labelSelector:
                          - object
                          - matchExpressions:
                            - list
                            - - object
                              - key: string
                                operator: string
                                values: [list, string]
                            matchLabels: [map, string]
                          matchLabelKeys: [list, string]
                          mismatchLabelKeys: [list, string]
                          namespaceSelector:
                          - object
                          - matchExpressions:
                            - list
                            - - object
                              - key: string
                                operator: string
                                values: [list, string]
                            matchLabels: [map, string]
                          namespaces: [list, string]
                          topologyKey: string
                        weight: number
                    requiredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - labelSelector:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchLabels: [map, string]
                        matchLabelKeys: [list, string]
                        mismatchLabelKeys: [list, string]
                        namespaceSelector:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchLabels: [map, string]
                        namespaces: [list, string]
                        topologyKey: string
                automountServiceAccountToken: bool
                containers:
                - list
                - - object
                  - args: [list, string]
                    command: [list, string]
                    env:
                    - list
                    - - object
                      - name: string
                        value: string
                        valueFrom:
                        - object
                        - configMapKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                          fieldRef:
                          - object
                          - {apiVersion: string, fieldPath: string}
                          fileKeyRef:
                          - object
                          - {key: string, optional: bool, path: string, volumeName: string}
                          resourceFieldRef:
                          - object
                          - {containerName: string, divisor: string, resource: string}
                          secretKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                    envFrom:
                    - list
                    - - object
                      - configMapRef:
                        - object
                        - {name: string, optional: bool}
                        prefix: string
                        secretRef:
                        - object
                        - {name: string, optional: bool}
                    image: string
                    imagePullPolicy: string
                    lifecycle:
                    - object
                    - postStart:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      preStop:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      stopSignal: string
                    livenessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    name: string
                    ports:
                    - list
                    - - object
                      - {containerPort: number, hostIP: string, hostPort: number, name: string, protocol: string}
                    readinessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    resizePolicy:
                    - list
                    - - object
                      - {resourceName: string, restartPolicy: string}
                    resources:
                    - object
                    - claims:
                      - list
                      - - object
                        - {name: string, request: string}
                      limits: [map, string]
                      requests: [map, string]
                    restartPolicy: string
                    restartPolicyRules:
                    - list
                    - - object
                      - action: string
                        exitCodes:
                        - object
                        - operator: string
                          values: [list, number]
                    securityContext:
                    - object
                    - allowPrivilegeEscalation: bool
                      appArmorProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      capabilities:
                      - object
                      - add: [list, string]
                        drop: [list, string]
                      privileged: bool
                      procMount: string
                      readOnlyRootFilesystem: bool
                      runAsGroup: number
                      runAsNonRoot: bool
                      runAsUser: number
                      seLinuxOptions:
                      - object
                      - {level: string, role: string, type: string, user: string}
                      seccompProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      windowsOptions:
                      - object
                      - {gmsaCredentialSpec: string, gmsaCredentialSpecName: string, hostProcess: bool, runAsUserName: string}
                    startupProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    stdin: bool
                    stdinOnce: bool
                    terminationMessagePath: string
                    terminationMessagePolicy: string
                    tty: bool
                    volumeDevices:
                    - list
                    - - object
                      - {devicePath: string, name: string}
                    volumeMounts:
                    - list
                    - - object
                      - {mountPath: string, mountPropagation: string, name: string, readOnly: bool, recursiveReadOnly: string, subPath: string, subPathExpr: string}
                    workingDir: string
                dnsConfig:
                - object
                - nameservers: [list, string]
                  options:
                  - list
                  - - object
                    - {name: string, value: string}
                  searches: [list, string]
                dnsPolicy: string
                enableServiceLinks: bool
                ephemeralContainers:
                - list
                - - object
                  - args: [list, string]
                    command: [list, string]
                    env:
                    - list
                    - - object
                      - name: string
                        value: string
                        valueFrom:
                        - object
                        - configMapKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                          fieldRef:
                          - object
                          - {apiVersion: string, fieldPath: string}
                          fileKeyRef:
                          - object
                          - {key: string, optional: bool, path: string, volumeName: string}
                          resourceFieldRef:
                          - object
                          - {containerName: string, divisor: string, resource: string}
                          secretKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                    envFrom:
                    - list
                    - - object
                      - configMapRef:
                        - object
                        - {name: string, optional: bool}
                        prefix: string
                        secretRef:
                        - object
                        - {name: string, optional: bool}
                    image: string
                    imagePullPolicy: string
                    lifecycle:
                    - object
                    - postStart:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      preStop:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      stopSignal: string
                    livenessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    name: string
                    ports:
                    - list
                    - - object
                      - {containerPort: number, hostIP: string, hostPort: number, name: string, protocol: string}
                    readinessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    resizePolicy:
                    - list
                    - - object
                      - {resourceName: string, restartPolicy: string}
                    resources:
                    - object
                    - claims:
                      - list
                      - - object
                        - {name: string, request: string}
                      limits: [map, string]
                      requests: [map, string]
                    restartPolicy: string
                    restartPolicyRules:
                    - list
                    - - object
                      - action: string
                        exitCodes:
                        - object
                        - operator: string
                          values: [list, number]
                    securityContext:
                    - object
                    - allowPrivilegeEscalation: bool
                      appArmorProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      capabilities:
                      - object
                      - add: [list, string]
                        drop: [list, string]
                      privileged: bool
                      procMount: string
                      readOnlyRootFilesystem: bool
                      runAsGroup: number
                      runAsNonRoot: bool
                      runAsUser: number
                      seLinuxOptions:
                      - object
                      - {level: string, role: string, type: string, user: string}
                      seccompProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      windowsOptions:
                      - object
                      - {gmsaCredentialSpec: string, gmsaCredentialSpecName: string, hostProcess: bool, runAsUserName: string}
                    startupProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    stdin: bool
                    stdinOnce: bool
                    targetContainerName: string
                    terminationMessagePath: string
                    terminationMessagePolicy: string
                    tty: bool
                    volumeDevices:
                    - list
                    - - object
                      - {devicePath: string, name: string}
                    volumeMounts:
                    - list
                    - - object
                      - {mountPath: string, mountPropagation: string, name: string, readOnly: bool, recursiveReadOnly: string, subPath: string, subPathExpr: string}
                    workingDir: string
                hostAliases:
                - list
                - - object
                  - hostnames: [list, string]
                    ip: string
                hostIPC: bool
                hostNetwork: bool
                hostPID: bool
                hostUsers: bool
                hostname: string
                hostnameOverride: string
                imagePullSecrets:
                - list
                - - object
                  - {name: string}
                initContainers:
                - list
                - - object
                  - args: [list, string]
                    command: [list, string]
                    env:
                    - list
                    - - object
                      - name: string
                        value: string
                        valueFrom:
                        - object
                        - configMapKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                          fieldRef:
                          - object
                          - {apiVersion: string, fieldPath: string}
                          fileKeyRef:
                          - object
                          - {key: string, optional: bool, path: string, volumeName: string}
                          resourceFieldRef:
                          - object
                          - {containerName: string, divisor: string, resource: string}
                          secretKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                    envFrom:
                    - list
                    - - object
                      - configMapRef:
                        - object
                        - {name: string, optional: bool}
                        prefix: string
                        secretRef:
                        - object
                        - {name: string, optional: bool}
                    image: string
                    imagePullPolicy: string
                    lifecycle:
                    - object
                    - postStart:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      preStop:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      stopSignal: string
                    livenessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    name: string
                    ports:
                    - list
                    - - object
                      - {containerPort: number, hostIP: string, hostPort: number, name: string, protocol: string}
                    readinessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    resizePolicy:
                    - list
                    - - object
                      - {resourceName: string, restartPolicy: string}
                    resources:
                    - object
                    - claims:
                      - list
                      - - object
                        - {name: string, request: string}
                      limits: [map, string]
                      requests: [map, string]
                    restartPolicy: string
                    restartPolicyRules:
                    - list
                    - - object
                      - action: string
                        exitCodes:
                        - object
                        - operator: string
                          values: [list, number]
                    securityContext:
                    - object
                    - allowPrivilegeEscalation: bool
                      appArmorProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      capabilities:
                      - object
                      - add: [list, string]
                        drop: [list, string]
                      privileged: bool
                      procMount: string
                      readOnlyRootFilesystem: bool
                      runAsGroup: number
                      runAsNonRoot: bool
                      runAsUser: number
                      seLinuxOptions:
                      - object
                      - {level: string, role: string, type: string, user: string}
                      seccompProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      windowsOptions:
                      - object
                      - {gmsaCredentialSpec: string, gmsaCredentialSpecName: string, hostProcess: bool, runAsUserName: string}
                    startupProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    stdin: bool
                    stdinOnce: bool
                    terminationMessagePath: string
                    terminationMessagePolicy: string
                    tty: bool
                    volumeDevices:
                    - list
                    - - object
                      - {devicePath: string, name: string}
                    volumeMounts:
                    - list
                    - - object
                      - {mountPath: string, mountPropagation: string, name: string, readOnly: bool, recursiveReadOnly: string, subPath: string, subPathExpr: string}
                    workingDir: string
                nodeName: string
                nodeSelector: [map, string]
                os:
                - object
                - {name: string}
                overhead: [map, string]
                preemptionPolicy: string
                priority: number
                priorityClassName: string
                readinessGates:
                - list
                - - object
                  - {conditionType: string}
                resourceClaims:
                - list
                - - object
                  - {name: string, resourceClaimName: string, resourceClaimTemplateName: string}
                resources:
                - object
                - claims:
                  - list
                  - - object
                    - {name: string, request: string}
                  limits: [map, string]
                  requests: [map, string]
                restartPolicy: string
                runtimeClassName: string
                schedulerName: string
                schedulingGates:
                - list
                - - object
                  - {name: string}
                securityContext:
                - object
                - appArmorProfile:
                  - object
                  - {localhostProfile: string, type: string}
                  fsGroup: number
                  fsGroupChangePolicy: string
                  runAsGroup: number
                  runAsNonRoot: bool
                  runAsUser: number
                  seLinuxChangePolicy: string
                  seLinuxOptions:
                  - object
                  - {level: string, role: string, type: string, user: string}
                  seccompProfile:
                  - object
                  - {localhostProfile: string, type: string}
                  supplementalGroups: [list, number]
                  supplementalGroupsPolicy: string
                  sysctls:
                  - list
                  - - object
                    - {name: string, value: string}
                  windowsOptions:
                  - object
                  - {gmsaCredentialSpec: string, gmsaCredentialSpecName: string, hostProcess: bool, runAsUserName: string}
                serviceAccount: string
                serviceAccountName: string
                setHostnameAsFQDN: bool
                shareProcessNamespace: bool
                subdomain: string
                terminationGracePeriodSeconds: number
                tolerations:
                - list
                - - object
                  - {effect: string, key: string, operator: string, tolerationSeconds: number, value: string}
                topologySpreadConstraints:
                - list
                - - object
                  - labelSelector:
                    - object
                    - matchExpressions:
                      - list
                      - - object
                        - key: string
                          operator: string
                          values: [list, string]
                      matchLabels: [map, string]
                    matchLabelKeys: [list, string]
                    maxSkew: number
                    minDomains: number
                    nodeAffinityPolicy: string
                    nodeTaintsPolicy: string
                    topologyKey: string
                    whenUnsatisfiable: string
                volumes:
                - tuple
                - - - object
                    - awsElasticBlockStore:
                      - object
                      - {fsType: string, partition: number, readOnly: bool, volumeID: string}
                      azureDisk:
                      - object
                      - {cachingMode: string, diskName: string, diskURI: string, fsType: string, kind: string, readOnly: bool}
                      azureFile:
                      - object
                      - {readOnly: bool, secretName: string, shareName: string}
                      cephfs:
                      - object
                      - monitors: [list, string]
                        path: string
                        readOnly: bool
                        secretFile: string
                        secretRef:
                        - object
                        - {name: string}
                        user: string
                      cinder:
                      - object
                      - fsType: string
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        volumeID: string
                      configMap:
                      - object
                      - defaultMode: number
                        items:
                        - list
                        - - object
                          - {key: string, mode: number, path: string}
                        name: string
                        optional: bool
                      csi:
                      - object
                      - driver: string
                        fsType: string
                        nodePublishSecretRef:
                        - object
                        - {name: string}
                        readOnly: bool
                        volumeAttributes: [map, string]
                      downwardAPI:
                      - object
                      - defaultMode: number
                        items:
                        - list
                        - - object
                          - fieldRef:
                            - object
                            - {apiVersion: string, fieldPath: string}
                            mode: number
                            path: string
                            resourceFieldRef:
                            - object
                            - {containerName: string, divisor: string, resource: string}
                      emptyDir:
                      - object
                      - {medium: string, sizeLimit: string}
                      ephemeral:
                      - object
                      - volumeClaimTemplate:
                        - object
                        - metadata:
                          - object
                          - annotations: [map, string]
                            creationTimestamp: string
                            deletionGracePeriodSeconds: number
                            deletionTimestamp: string
                            finalizers: [list, string]
                            generateName: string
                            generation: number
                            labels: [map, string]
                            managedFields:
                            - tuple
                            - - - object
                                - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
                            name: string
                            namespace: string
                            ownerReferences:
                            - list
                            - - object
                              - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
                            resourceVersion: string
                            selfLink: string
                            uid: string
                          spec:
                          - object
                          - accessModes: [list, string]
                            dataSource:
                            - object
                            - {apiGroup: string, kind: string, name: string}
                            dataSourceRef:
                            - object
                            - {apiGroup: string, kind: string, name: string, namespace: string}
                            resources:
                            - object
                            - limits: [map, string]
                              requests: [map, string]
                            selector:
                            - object
                            - matchExpressions:
                              - list
                              - - object
                                - key: string
                                  operator: string
                                  values: [list, string]
                              matchLabels: [map, string]
                            storageClassName: string
                            volumeAttributesClassName: string
                            volumeMode: string
                            volumeName: string
                      fc:
                      - object
                      - fsType: string
                        lun: number
                        readOnly: bool
                        targetWWNs: [list, string]
                        wwids: [list, string]
                      flexVolume:
                      - object
                      - driver: string
                        fsType: string
                        options: [map, string]
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                      flocker:
                      - object
                      - {datasetName: string, datasetUUID: string}
                      gcePersistentDisk:
                      - object
                      - {fsType: string, partition: number, pdName: string, readOnly: bool}
                      gitRepo:
                      - object
                      - {directory: string, repository: string, revision: string}
                      glusterfs:
                      - object
                      - {endpoints: string, path: string, readOnly: bool}
                      hostPath:
                      - object
                      - {path: string, type: string}
                      image:
                      - object
                      - {pullPolicy: string, reference: string}
                      iscsi:
                      - object
                      - chapAuthDiscovery: bool
                        chapAuthSession: bool
                        fsType: string
                        initiatorName: string
                        iqn: string
                        iscsiInterface: string
                        lun: number
                        portals: [list, string]
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        targetPortal: string
                      name: string
                      nfs:
                      - object
                      - {path: string, readOnly: bool, server: string}
                      persistentVolumeClaim:
                      - object
                      - {claimName: string, readOnly: bool}
                      photonPersistentDisk:
                      - object
                      - {fsType: string, pdID: string}
                      portworxVolume:
                      - object
                      - {fsType: string, readOnly: bool, volumeID: string}
                      projected:
                      - object
                      - defaultMode: number
                        sources:
                        - list
                        - - object
                          - clusterTrustBundle:
                            - object
                            - labelSelector:
                              - object
                              - matchExpressions:
                                - list
                                - - object
                                  - key: string
                                    operator: string
                                    values: [list, string]
                                matchLabels: [map, string]
                              name: string
                              optional: bool
                              path: string
                              signerName: string
                            configMap:
                            - object
                            - items:
                              - list
                              - - object
                                - {key: string, mode: number, path: string}
                              name: string
                              optional: bool
                            downwardAPI:
                            - object
                            - items:
                              - list
                              - - object
                                - fieldRef:
                                  - object
                                  - {apiVersion: string, fieldPath: string}
                                  mode: number
                                  path: string
                                  resourceFieldRef:
                                  - object
                                  - {containerName: string, divisor: string, resource: string}
                            podCertificate:
                            - object
                            - {certificateChainPath: string, credentialBundlePath: string, keyPath: string, keyType: string, maxExpirationSeconds: number,
                              signerName: string}
                            secret:
                            - object
                            - items:
                              - list
                              - - object
                                - {key: string, mode: number, path: string}
                              name: string
                              optional: bool
                            serviceAccountToken:
                            - object
                            - {audience: string, expirationSeconds: number, path: string}
                      quobyte:
                      - object
                      - {group: string, readOnly: bool, registry: string, tenant: string, user: string, volume: string}
                      rbd:
                      - object
                      - fsType: string
                        image: string
                        keyring: string
                        monitors: [list, string]
                        pool: string
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        user: string
                      scaleIO:
                      - object
                      - fsType: string
                        gateway: string
                        protectionDomain: string
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        sslEnabled: bool
                        storageMode: string
                        storagePool: string
                        system: string
                        volumeName: string
                      secret:
                      - object
                      - defaultMode: number
                        items:
                        - list
                        - - object
                          - {key: string, mode: number, path: string}
                        optional: bool
                        secretName: string
                      storageos:
                      - object
                      - fsType: string
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        volumeName: string
                        volumeNamespace: string
                      vsphereVolume:
                      - object
                      - {fsType: string, storagePolicyID: string, storagePolicyName: string, volumePath: string}
            updateStrategy:
            - object
            - rollingUpdate:
              - object
              - {maxSurge: string, maxUnavailable: string}
              type: string
      timeouts: []
      wait: []
      wait_for: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: apps/v1, kind: DaemonSet, name: agent, namespace: widgets}
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_binding_v1.widgets, kubernetes_cluster_role_v1.widgets,
      kubernetes_manifest.configmap_widgets_settings, kubernetes_manifest.persistentvolumeclaim_widgets_data, kubernetes_secret_v1.widgets_login, kubernetes_service_account_v1.widgets_widgets,
      terraform_data.project_home, terraform_data.shape_clusterrolebinding_widgets, terraform_data.shape_secret_widgets_login, terraform_data.shape_widgets]
- mode: managed
  type: kubernetes_manifest
  name: job_widgets_setup
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      computed_fields: [metadata.labels, metadata.annotations, spec]
      field_manager:
      - {force_conflicts: true, name: kubegrant}
      manifest:
        value:
          apiVersion: batch/v1
          kind: Job
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/Job.batch/widgets/setup'}
            labels: {kubegrant/project: acme}
            name: setup
            namespace: widgets
          spec:
            template:
              spec:
                containers:
                - {image: 'example.com/setup:v1', name: setup}
                restartPolicy: Never
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations:
            - object
            - {kubegrant/owner: string}
            labels:
            - object
            - {kubegrant/project: string}
            name: string
            namespace: string
          spec:
          - object
          - template:
            - object
            - spec:
              - object
              - containers:
                - tuple
                - - - object
                    - {image: string, name: string}
                restartPolicy: string
      object:
        value:
          apiVersion: batch/v1
          kind: Job
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/Job.batch/widgets/setup'}
            creationTimestamp: null
            deletionGracePeriodSeconds: null
            deletionTimestamp: null
            finalizers: null
            generateName: null
            generation: null
            labels: {kubegrant/project: acme}
            managedFields: null
            name: setup
            namespace: widgets
            ownerReferences: null
            resourceVersion: null
            selfLink: null
            uid: null
          spec:
            activeDeadlineSeconds: null
            backoffLimit: 6
            backoffLimitPerIndex: null
            completionMode: NonIndexed
            completions: 1
            managedBy: null
            manualSelector: false
            maxFailedIndexes: null
            parallelism: 1
            podFailurePolicy: {rules: null}
            podReplacementPolicy: TerminatingOrFailed
            selector:
              matchExpressions: null
              matchLabels: {batch.kubernetes.io/controller-uid: 3c64f7c1-11f4-4cbb-9645-8c29fed1a298}
            successPolicy: {rules: null}
            suspend: false
            template:
              metadata:
                annotations: null
                creationTimestamp: null
                deletionGracePeriodSeconds: null
                deletionTimestamp: null
                finalizers: null
                generateName: null
                generation: null
                labels: {batch.kubernetes.io/controller-uid: 3c64f7c1-11f4-4cbb-9645-8c29fed1a298, batch.kubernetes.io/job-name: setup, controller-uid: 3c64f7c1-11f4-4cbb-9645-8c29fed1a298,
                  job-name: setup}
                managedFields: null
                name: null
                namespace: null
                ownerReferences: null
                resourceVersion: null
                selfLink: null
                uid: null
              spec:
                activeDeadlineSeconds: null
                affinity:
                  nodeAffinity:
                    preferredDuringSchedulingIgnoredDuringExecution: null
                    requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: null}
                  podAffinity: {preferredDuringSchedulingIgnoredDuringExecution: null, requiredDuringSchedulingIgnoredDuringExecution: null}
                  podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: null, requiredDuringSchedulingIgnoredDuringExecution: null}
                automountServiceAccountToken: null
                containers:
                - args: null
                  command: null
                  env: null
                  envFrom: null
                  image: example.com/setup:v1
                  imagePullPolicy: IfNotPresent
                  lifecycle:
                    postStart:
                      exec: {command: null}
                      httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                      sleep: {seconds: null}
                      tcpSocket: {host: null, port: null}
                    preStop:
                      exec: {command: null}
                      httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                      sleep: {seconds: null}
                      tcpSocket: {host: null, port: null}
                    stopSignal: null
                  livenessProbe:
                    exec: {command: null}
                    failureThreshold: null
                    grpc: {port: null, service: null}
                    httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                    initialDelaySeconds: null
                    periodSeconds: null
                    successThreshold: null
                    tcpSocket: {host: null, port: null}
                    terminationGracePeriodSeconds: null
                    timeoutSeconds: null
                  name: setup
                  ports: null
                  readinessProbe:
                    exec: {command: null}
                    failureThreshold: null
                    grpc: {port: null, service: null}
                    httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                    initialDelaySeconds: null
                    periodSeconds: null
                    successThreshold: null
                    tcpSocket: {host: null, port: null}
                    terminationGracePeriodSeconds: null
                    timeoutSeconds: null
                  resizePolicy: null
                  resources: {claims: null, limits: null, requests: null}
                  restartPolicy: null
                  restartPolicyRules: null
                  securityContext:
                    allowPrivilegeEscalation: null
                    appArmorProfile: {localhostProfile: null, type: null}
                    capabilities: {add: null, drop: null}
                    privileged: null
                    procMount: null
                    readOnlyRootFilesystem: null
                    runAsGroup: null
                    runAsNonRoot: null
                    runAsUser: null
                    seLinuxOptions: {level: null, role: null, type: null, user: null}
                    seccompProfile: {localhostProfile: null, type: null}
                    windowsOptions: {gmsaCredentialSpec: null, gmsaCredentialSpecName: null, hostProcess: null, runAsUserName: null}
                  startupProbe:
                    exec: {command: null}
                    failureThreshold: null
                    grpc: {port: null, service: null}
                    httpGet: {host: null, httpHeaders: null, path: null, port: null, scheme: null}
                    initialDelaySeconds: null
                    periodSeconds: null
                    successThreshold: null
                    tcpSocket: {host: null, port: null}
                    terminationGracePeriodSeconds: null
                    timeoutSeconds: null
                  stdin: null
                  stdinOnce: null
                  terminationMessagePath: /dev/termination-log
                  terminationMessagePolicy: File
                  tty: null
                  volumeDevices: null
                  volumeMounts: null
                  workingDir: null
                dnsConfig: {nameservers: null, options: null, searches: null}
                dnsPolicy: ClusterFirst
                enableServiceLinks: null
                ephemeralContainers: null
                hostAliases: null
                hostIPC: null
                hostNetwork: null
                hostPID: null
                hostUsers: null
                hostname: null
                hostnameOverride: null
                imagePullSecrets: null
                initContainers: null
                nodeName: null
                nodeSelector: null
                os: {name: null}
                overhead: null
                preemptionPolicy: null
                priority: null
                priorityClassName: null
                readinessGates: null
                resourceClaims: null
                resources: {claims: null, limits: null, requests: null}
                restartPolicy: Never
                runtimeClassName: null
                schedulerName: default-scheduler
                schedulingGates: null
                securityContext:
                  appArmorProfile: {localhostProfile: null, type: null}
                  fsGroup: null
                  fsGroupChangePolicy: null
                  runAsGroup: null
                  runAsNonRoot: null
                  runAsUser: null
                  seLinuxChangePolicy: null
                  seLinuxOptions: {level: null, role: null, type: null, user: null}
                  seccompProfile: {localhostProfile: null, type: null}
                  supplementalGroups: null
                  supplementalGroupsPolicy: null
                  sysctls: null
                  windowsOptions: {gmsaCredentialSpec: null, gmsaCredentialSpecName: null, hostProcess: null, runAsUserName: null}
                serviceAccount: null
                serviceAccountName: null
                setHostnameAsFQDN: null
                shareProcessNamespace: null
                subdomain: null
                terminationGracePeriodSeconds: 30
                tolerations: null
                topologySpreadConstraints: null
                volumes: null
            ttlSecondsAfterFinished: null
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations: [map, string]
            creationTimestamp: string
            deletionGracePeriodSeconds: number
            deletionTimestamp: string
            finalizers: [list, string]
            generateName: string
            generation: number
            labels: [map, string]
            managedFields:
            - tuple
            - - - object
                - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
            name: string
            namespace: string
            ownerReferences:
            - list
            - - object
              - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
            resourceVersion: string
            selfLink: string
            uid: string
          spec:
          - object
          - activeDeadlineSeconds: number
            backoffLimit: number
            backoffLimitPerIndex: number
            completionMode: string
            completions: number
            managedBy: string
            manualSelector: bool
            maxFailedIndexes: number
            parallelism: number
            podFailurePolicy:
            - object
            - rules:
              - list
              - - object
                - action: string
                  onExitCodes:
                  - object
                  - containerName: string
                    operator: string
                    values: [list, number]
                  onPodConditions:
                  - list
                  - - object
                    - {status: string, type: string}
            podReplacementPolicy: string
            selector:
            - object
            - matchExpressions:
              - list
              - - object
                - key: string
                  operator: string
                  values: [list, string]
              matchLabels: [map, string]
            successPolicy:
            - object
            - rules:
              - list
              - - object
                - {succeededCount: number, succeededIndexes: string}
            suspend: bool
            template:
            - object
            - metadata:
              - object
              - annotations: [map, string]
                creationTimestamp: string
                deletionGracePeriodSeconds: number
                deletionTimestamp: string
                finalizers: [list, string]
                generateName: string
                generation: number
                labels: [map, string]
                managedFields:
                - tuple
                - - - object
                    - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
                name: string
                namespace: string
                ownerReferences:
                - list
                - - object
                  - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
                resourceVersion: string
                selfLink: string
                uid: string
              spec:
              - object
              - activeDeadlineSeconds: number
                affinity:
                - object
                - nodeAffinity:
                  - object
                  - preferredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - preference:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchFields:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                        weight: number
                    requiredDuringSchedulingIgnoredDuringExecution:
                    - object
                    - nodeSelectorTerms:
                      - list
                      - - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchFields:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                  podAffinity:
                  - object
                  - preferredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - podAffinityTerm:
                        - object
                        - labelSelector:
                          - object
                          - matchExpressions:
                            - list
                            - - object
                              - key: string
                                operator: string
                                values: [list, string]
                            matchLabels: [map, string]
                          matchLabelKeys: [list, string]
                          mismatchLabelKeys: [list, string]
                          namespaceSelector:
                          - object
                          - matchExpressions:
                            - list
                            - - object
                              - key: string
                                operator: string
                                values: [list, string]
                            matchLabels: [map, string]
                          namespaces: [list, string]
                          topologyKey: string
                        weight: number
                    requiredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - labelSelector:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchLabels: [map, string]
                        matchLabelKeys: [list, string]
                        mismatchLabelKeys: [list, string]
                        namespaceSelector:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchLabels: [map, string]
                        namespaces: [list, string]
                        topologyKey: string
                  podAntiAffinity:
                  - object
                  - preferredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - podAffinityTerm:
                        - object
                        - labelSelector:
                          - object
                          - matchExpressions:
                            - list
                            - - object
                              - key: string
                                operator: string
                                values: [list, string]
                            matchLabels: [map, string]
                          matchLabelKeys: [list, string]
                          mismatchLabelKeys: [list, string]
                          namespaceSelector:
                          - object
                          - matchExpressions:
                            - list
                            - - object
                              - key: string
                                operator: string
                                values: [list, string]
                            matchLabels: [map, string]
                          namespaces: [list, string]
                          topologyKey: string
                        weight: number
                    requiredDuringSchedulingIgnoredDuringExecution:
                    - list
                    - - object
                      - labelSelector:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchLabels: [map, string]
                        matchLabelKeys: [list, string]
                        mismatchLabelKeys: [list, string]
                        namespaceSelector:
                        - object
                        - matchExpressions:
                          - list
                          - - object
                            - key: string
                              operator: string
                              values: [list, string]
                          matchLabels: [map, string]
                        namespaces: [list, string]
                        topologyKey: string
                automountServiceAccountToken: bool
                containers:
                - list
                - - object
                  - args: [list, string]
                    command: [list, string]
                    env:
                    - list
                    - - object
                      - name: string
                        value: string
                        valueFrom:
                        - object
                        - configMapKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                          fieldRef:
                          - object
                          - {apiVersion: string, fieldPath: string}
                          fileKeyRef:
                          - object
                          - {key: string, optional: bool, path: string, volumeName: string}
                          resourceFieldRef:
                          - object
                          - {containerName: string, divisor: string, resource: string}
                          secretKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                    envFrom:
                    - list
                    - - object
                      - configMapRef:
                        - object
                        - {name: string, optional: bool}
                        prefix: string
                        secretRef:
                        - object
                        - {name: string, optional: bool}
                    image: string
                    imagePullPolicy: string
                    lifecycle:
                    - object
                    - postStart:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      preStop:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      stopSignal: string
                    livenessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    name: string
                    ports:
                    - list
                    - - object
                      - {containerPort: number, hostIP: string, hostPort: number, name: string, protocol: string}
                    readinessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    resizePolicy:
                    - list
                    - - object
                      - {resourceName: string, restartPolicy: string}
                    resources:
                    - object
                    - claims:
                      - list
                      - - object
                        - {name: string, request: string}
                      limits: [map, string]
                      requests: [map, string]
                    restartPolicy: string
                    restartPolicyRules:
                    - list
                    - - object
                      - action: string
                        exitCodes:
                        - object
                        - operator: string
                          values: [list, number]
                    securityContext:
                    - object
                    - allowPrivilegeEscalation: bool
                      appArmorProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      capabilities:
                      - object
                      - add: [list, string]
                        drop: [list, string]
                      privileged: bool
                      procMount: string
                      readOnlyRootFilesystem: bool
                      runAsGroup: number
                      runAsNonRoot: bool
                      runAsUser: number
                      seLinuxOptions:
                      - object
                      - {level: string, role: string, type: string, user: string}
                      seccompProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      windowsOptions:
                      - object
                      - {gmsaCredentialSpec: string, gmsaCredentialSpecName: string, hostProcess: bool, runAsUserName: string}
                    startupProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    stdin: bool
                    stdinOnce: bool
                    terminationMessagePath: string
                    terminationMessagePolicy: string
                    tty: bool
                    volumeDevices:
                    - list
                    - - object
                      - {devicePath: string, name: string}
                    volumeMounts:
                    - list
                    - - object
                      - {mountPath: string, mountPropagation: string, name: string, readOnly: bool, recursiveReadOnly: string, subPath: string, subPathExpr: string}
                    workingDir: string
                dnsConfig:
                - object
                - nameservers: [list, string]
                  options:
                  - list
                  - - object
                    - {name: string, value: string}
                  searches: [list, string]
                dnsPolicy: string
                enableServiceLinks: bool
                ephemeralContainers:
                - list
                - - object
                  - args: [list, string]
                    command: [list, string]
                    env:
                    - list
                    - - object
                      - name: string
                        value: string
                        valueFrom:
                        - object
                        - configMapKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                          fieldRef:
                          - object
                          - {apiVersion: string, fieldPath: string}
                          fileKeyRef:
                          - object
                          - {key: string, optional: bool, path: string, volumeName: string}
                          resourceFieldRef:
                          - object
                          - {containerName: string, divisor: string, resource: string}
                          secretKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                    envFrom:
                    - list
                    - - object
                      - configMapRef:
                        - object
                        - {name: string, optional: bool}
                        prefix: string
                        secretRef:
                        - object
                        - {name: string, optional: bool}
                    image: string
                    imagePullPolicy: string
                    lifecycle:
                    - object
                    - postStart:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      preStop:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      stopSignal: string
                    livenessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    name: string
                    ports:
                    - list
                    - - object
                      - {containerPort: number, hostIP: string, hostPort: number, name: string, protocol: string}
                    readinessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    resizePolicy:
                    - list
                    - - object
                      - {resourceName: string, restartPolicy: string}
                    resources:
                    - object
                    - claims:
                      - list
                      - - object
                        - {name: string, request: string}
                      limits: [map, string]
                      requests: [map, string]
                    restartPolicy: string
                    restartPolicyRules:
                    - list
                    - - object
                      - action: string
                        exitCodes:
                        - object
                        - operator: string
                          values: [list, number]
                    securityContext:
                    - object
                    - allowPrivilegeEscalation: bool
                      appArmorProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      capabilities:
                      - object
                      - add: [list, string]
                        drop: [list, string]
                      privileged: bool
                      procMount: string
                      readOnlyRootFilesystem: bool
                      runAsGroup: number
                      runAsNonRoot: bool
                      runAsUser: number
                      seLinuxOptions:
                      - object
                      - {level: string, role: string, type: string, user: string}
                      seccompProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      windowsOptions:
                      - object
                      - {gmsaCredentialSpec: string, gmsaCredentialSpecName: string, hostProcess: bool, runAsUserName: string}
                    startupProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    stdin: bool
                    stdinOnce: bool
                    targetContainerName: string
                    terminationMessagePath: string
                    terminationMessagePolicy: string
                    tty: bool
                    volumeDevices:
                    - list
                    - - object
                      - {devicePath: string, name: string}
                    volumeMounts:
                    - list
                    - - object
                      - {mountPath: string, mountPropagation: string, name: string, readOnly: bool, recursiveReadOnly: string, subPath: string, subPathExpr: string}
                    workingDir: string
                hostAliases:
                - list
                - - object
                  - hostnames: [list, string]
                    ip: string
                hostIPC: bool
                hostNetwork: bool
                hostPID: bool
                hostUsers: bool
                hostname: string
                hostnameOverride: string
                imagePullSecrets:
                - list
                - - object
                  - {name: string}
                initContainers:
                - list
                - - object
                  - args: [list, string]
                    command: [list, string]
                    env:
                    - list
                    - - object
                      - name: string
                        value: string
                        valueFrom:
                        - object
                        - configMapKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                          fieldRef:
                          - object
                          - {apiVersion: string, fieldPath: string}
                          fileKeyRef:
                          - object
                          - {key: string, optional: bool, path: string, volumeName: string}
                          resourceFieldRef:
                          - object
                          - {containerName: string, divisor: string, resource: string}
                          secretKeyRef:
                          - object
                          - {key: string, name: string, optional: bool}
                    envFrom:
                    - list
                    - - object
                      - configMapRef:
                        - object
                        - {name: string, optional: bool}
                        prefix: string
                        secretRef:
                        - object
                        - {name: string, optional: bool}
                    image: string
                    imagePullPolicy: string
                    lifecycle:
                    - object
                    - postStart:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      preStop:
                      - object
                      - exec:
                        - object
                        - command: [list, string]
                        httpGet:
                        - object
                        - host: string
                          httpHeaders:
                          - list
                          - - object
                            - {name: string, value: string}
                          path: string
                          port: string
                          scheme: string
                        sleep:
                        - object
                        - {seconds: number}
                        tcpSocket:
                        - object
                        - {host: string, port: string}
                      stopSignal: string
                    livenessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    name: string
                    ports:
                    - list
                    - - object
                      - {containerPort: number, hostIP: string, hostPort: number, name: string, protocol: string}
                    readinessProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    resizePolicy:
                    - list
                    - - object
                      - {resourceName: string, restartPolicy: string}
                    resources:
                    - object
                    - claims:
                      - list
                      - - object
                        - {name: string, request: string}
                      limits: [map, string]
                      requests: [map, string]
                    restartPolicy: string
                    restartPolicyRules:
                    - list
                    - - object
                      - action: string
                        exitCodes:
                        - object
                        - operator: string
                          values: [list, number]
                    securityContext:
                    - object
                    - allowPrivilegeEscalation: bool
                      appArmorProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      capabilities:
                      - object
                      - add: [list, string]
                        drop: [list, string]
                      privileged: bool
                      procMount: string
                      readOnlyRootFilesystem: bool
                      runAsGroup: number
                      runAsNonRoot: bool
                      runAsUser: number
                      seLinuxOptions:
                      - object
                      - {level: string, role: string, type: string, user: string}
                      seccompProfile:
                      - object
                      - {localhostProfile: string, type: string}
                      windowsOptions:
                      - object
                      - {gmsaCredentialSpec: string, gmsaCredentialSpecName: string, hostProcess: bool, runAsUserName: string}
                    startupProbe:
                    - object
                    - exec:
                      - object
                      - command: [list, string]
                      failureThreshold: number
                      grpc:
                      - object
                      - {port: number, service: string}
                      httpGet:
                      - object
                      - host: string
                        httpHeaders:
                        - list
                        - - object
                          - {name: string, value: string}
                        path: string
                        port: string
                        scheme: string
                      initialDelaySeconds: number
                      periodSeconds: number
                      successThreshold: number
                      tcpSocket:
                      - object
                      - {host: string, port: string}
                      terminationGracePeriodSeconds: number
                      timeoutSeconds: number
                    stdin: bool
                    stdinOnce: bool
                    terminationMessagePath: string
                    terminationMessagePolicy: string
                    tty: bool
                    volumeDevices:
                    - list
                    - - object
                      - {devicePath: string, name: string}
                    volumeMounts:
                    - list
                    - - object
                      - {mountPath: string, mountPropagation: string, name: string, readOnly: bool, recursiveReadOnly: string, subPath: string, subPathExpr: string}
                    workingDir: string
                nodeName: string
                nodeSelector: [map, string]
                os:
                - object
                - {name: string}
                overhead: [map, string]
                preemptionPolicy: string
                priority: number
                priorityClassName: string
                readinessGates:
                - list
                - - object
                  - {conditionType: string}
                resourceClaims:
                - list
                - - object
                  - {name: string, resourceClaimName: string, resourceClaimTemplateName: string}
                resources:
                - object
                - claims:
                  - list
                  - - object
                    - {name: string, request: string}
                  limits: [map, string]
                  requests: [map, string]
                restartPolicy: string
                runtimeClassName: string
                schedulerName: string
                schedulingGates:
                - list
                - - object
                  - {name: string}
                securityContext:
                - object
                - appArmorProfile:
                  - object
                  - {localhostProfile: string, type: string}
                  fsGroup: number
                  fsGroupChangePolicy: string
                  runAsGroup: number
                  runAsNonRoot: bool
                  runAsUser: number
                  seLinuxChangePolicy: string
                  seLinuxOptions:
                  - object
                  - {level: string, role: string, type: string, user: string}
                  seccompProfile:
                  - object
                  - {localhostProfile: string, type: string}
                  supplementalGroups: [list, number]
                  supplementalGroupsPolicy: string
                  sysctls:
                  - list
                  - - object
                    - {name: string, value: string}
                  windowsOptions:
                  - object
                  - {gmsaCredentialSpec: string, gmsaCredentialSpecName: string, hostProcess: bool, runAsUserName: string}
                serviceAccount: string
                serviceAccountName: string
                setHostnameAsFQDN: bool
                shareProcessNamespace: bool
                subdomain: string
                terminationGracePeriodSeconds: number
                tolerations:
                - list
                - - object
                  - {effect: string, key: string, operator: string, tolerationSeconds: number, value: string}
                topologySpreadConstraints:
                - list
                - - object
                  - labelSelector:
                    - object
                    - matchExpressions:
                      - list
                      - - object
                        - key: string
                          operator: string
                          values: [list, string]
                      matchLabels: [map, string]
                    matchLabelKeys: [list, string]
                    maxSkew: number
                    minDomains: number
                    nodeAffinityPolicy: string
                    nodeTaintsPolicy: string
                    topologyKey: string
                    whenUnsatisfiable: string
                volumes:
                - tuple
                - - - object
                    - awsElasticBlockStore:
                      - object
                      - {fsType: string, partition: number, readOnly: bool, volumeID: string}
                      azureDisk:
                      - object
                      - {cachingMode: string, diskName: string, diskURI: string, fsType: string, kind: string, readOnly: bool}
                      azureFile:
                      - object
                      - {readOnly: bool, secretName: string, shareName: string}
                      cephfs:
                      - object
                      - monitors: [list, string]
                        path: string
                        readOnly: bool
                        secretFile: string
                        secretRef:
                        - object
                        - {name: string}
                        user: string
                      cinder:
                      - object
                      - fsType: string
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        volumeID: string
                      configMap:
                      - object
                      - defaultMode: number
                        items:
                        - list
                        - - object
                          - {key: string, mode: number, path: string}
                        name: string
                        optional: bool
                      csi:
                      - object
                      - driver: string
                        fsType: string
                        nodePublishSecretRef:
                        - object
                        - {name: string}
                        readOnly: bool
                        volumeAttributes: [map, string]
                      downwardAPI:
                      - object
                      - defaultMode: number
                        items:
                        - list
                        - - object
                          - fieldRef:
                            - object
                            - {apiVersion: string, fieldPath: string}
                            mode: number
                            path: string
                            resourceFieldRef:
                            - object
                            - {containerName: string, divisor: string, resource: string}
                      emptyDir:
                      - object
                      - {medium: string, sizeLimit: string}
                      ephemeral:
                      - object
                      - volumeClaimTemplate:
                        - object
                        - metadata:
                          - object
                          - annotations: [map, string]
                            creationTimestamp: string
                            deletionGracePeriodSeconds: number
                            deletionTimestamp: string
                            finalizers: [list, string]
                            generateName: string
                            generation: number
                            labels: [map, string]
                            managedFields:
                            - tuple
                            - - - object
                                - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
                            name: string
                            namespace: string
                            ownerReferences:
                            - list
                            - - object
                              - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
                            resourceVersion: string
                            selfLink: string
                            uid: string
                          spec:
                          - object
                          - accessModes: [list, string]
                            dataSource:
                            - object
                            - {apiGroup: string, kind: string, name: string}
                            dataSourceRef:
                            - object
                            - {apiGroup: string, kind: string, name: string, namespace: string}
                            resources:
                            - object
                            - limits: [map, string]
                              requests: [map, string]
                            selector:
                            - object
                            - matchExpressions:
                              - list
                              - - object
                                - key: string
                                  operator: string
                                  values: [list, string]
                              matchLabels: [map, string]
                            storageClassName: string
                            volumeAttributesClassName: string
                            volumeMode: string
                            volumeName: string
                      fc:
                      - object
                      - fsType: string
                        lun: number
                        readOnly: bool
                        targetWWNs: [list, string]
                        wwids: [list, string]
                      flexVolume:
                      - object
                      - driver: string
                        fsType: string
                        options: [map, string]
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                      flocker:
                      - object
                      - {datasetName: string, datasetUUID: string}
                      gcePersistentDisk:
                      - object
                      - {fsType: string, partition: number, pdName: string, readOnly: bool}
                      gitRepo:
                      - object
                      - {directory: string, repository: string, revision: string}
                      glusterfs:
                      - object
                      - {endpoints: string, path: string, readOnly: bool}
                      hostPath:
                      - object
                      - {path: string, type: string}
                      image:
                      - object
                      - {pullPolicy: string, reference: string}
                      iscsi:
                      - object
                      - chapAuthDiscovery: bool
                        chapAuthSession: bool
                        fsType: string
                        initiatorName: string
                        iqn: string
                        iscsiInterface: string
                        lun: number
                        portals: [list, string]
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        targetPortal: string
                      name: string
                      nfs:
                      - object
                      - {path: string, readOnly: bool, server: string}
                      persistentVolumeClaim:
                      - object
                      - {claimName: string, readOnly: bool}
                      photonPersistentDisk:
                      - object
                      - {fsType: string, pdID: string}
                      portworxVolume:
                      - object
                      - {fsType: string, readOnly: bool, volumeID: string}
                      projected:
                      - object
                      - defaultMode: number
                        sources:
                        - list
                        - - object
                          - clusterTrustBundle:
                            - object
                            - labelSelector:
                              - object
                              - matchExpressions:
                                - list
                                - - object
                                  - key: string
                                    operator: string
                                    values: [list, string]
                                matchLabels: [map, string]
                              name: string
                              optional: bool
                              path: string
                              signerName: string
                            configMap:
                            - object
                            - items:
                              - list
                              - - object
                                - {key: string, mode: number, path: string}
                              name: string
                              optional: bool
                            downwardAPI:
                            - object
                            - items:
                              - list
                              - - object
                                - fieldRef:
                                  - object
                                  - {apiVersion: string, fieldPath: string}
                                  mode: number
                                  path: string
                                  resourceFieldRef:
                                  - object
                                  - {containerName: string, divisor: string, resource: string}
                            podCertificate:
                            - object
                            - {certificateChainPath: string, credentialBundlePath: string, keyPath: string, keyType: string, maxExpirationSeconds: number,
                              signerName: string}
                            secret:
                            - object
                            - items:
                              - list
                              - - object
                                - {key: string, mode: number, path: string}
                              name: string
                              optional: bool
                            serviceAccountToken:
                            - object
                            - {audience: string, expirationSeconds: number, path: string}
                      quobyte:
                      - object
                      - {group: string, readOnly: bool, registry: string, tenant: string, user: string, volume: string}
                      rbd:
                      - object
                      - fsType: string
                        image: string
                        keyring: string
                        monitors: [list, string]
                        pool: string
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        user: string
                      scaleIO:
                      - object
                      - fsType: string
                        gateway: string
                        protectionDomain: string
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        sslEnabled: bool
                        storageMode: string
                        storagePool: string
                        system: string
                        volumeName: string
                      secret:
                      - object
                      - defaultMode: number
                        items:
                        - list
                        - - object
                          - {key: string, mode: number, path: string}
                        optional: bool
                        secretName: string
                      storageos:
                      - object
                      - fsType: string
                        readOnly: bool
                        secretRef:
                        - object
                        - {name: string}
                        volumeName: string
                        volumeNamespace: string
                      vsphereVolume:
                      - object
                      - {fsType: string, storagePolicyID: string, storagePolicyName: string, volumePath: string}
            ttlSecondsAfterFinished: number
      timeouts: []
      wait: []
      wait_for: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: batch/v1, kind: Job, name: setup, namespace: widgets}
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_binding_v1.widgets, kubernetes_cluster_role_v1.widgets,
      kubernetes_manifest.configmap_widgets_settings, kubernetes_manifest.persistentvolumeclaim_widgets_data, kubernetes_secret_v1.widgets_login, kubernetes_service_account_v1.widgets_widgets,
      terraform_data.project_home, terraform_data.shape_clusterrolebinding_widgets, terraform_data.shape_job_job_widgets_setup, terraform_data.shape_secret_widgets_login,
      terraform_data.shape_widgets]
- mode: managed
  type: kubernetes_manifest
  name: lease_tools_janitor-example-com__a898a31de26a
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      computed_fields: [metadata.labels, metadata.annotations, spec.holderIdentity, spec.leaseDurationSeconds, spec.renewTime]
      field_manager:
      - {force_conflicts: true, name: kubegrant}
      manifest:
        value:
          apiVersion: coordination.k8s.io/v1
          kind: Lease
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/Lease.coordination.k8s.io/tools/janitor.example.com'}
            labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
            name: janitor.example.com
            namespace: tools
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations:
            - object
            - {kubegrant/owner: string}
            labels:
            - object
            - {app.kubernetes.io/managed-by: string, kubegrant/project: string}
            name: string
            namespace: string
      object:
        value:
          apiVersion: coordination.k8s.io/v1
          kind: Lease
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/Lease.coordination.k8s.io/tools/janitor.example.com'}
            creationTimestamp: null
            deletionGracePeriodSeconds: null
            deletionTimestamp: null
            finalizers: null
            generateName: null
            generation: null
            labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
            managedFields: null
            name: janitor.example.com
            namespace: tools
            ownerReferences: null
            resourceVersion: null
            selfLink: null
            uid: null
          spec: {acquireTime: null, holderIdentity: null, leaseDurationSeconds: null, leaseTransitions: null, preferredHolder: null, renewTime: null, strategy: null}
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations: [map, string]
            creationTimestamp: string
            deletionGracePeriodSeconds: number
            deletionTimestamp: string
            finalizers: [list, string]
            generateName: string
            generation: number
            labels: [map, string]
            managedFields:
            - tuple
            - - - object
                - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
            name: string
            namespace: string
            ownerReferences:
            - list
            - - object
              - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
            resourceVersion: string
            selfLink: string
            uid: string
          spec:
          - object
          - {acquireTime: string, holderIdentity: string, leaseDurationSeconds: number, leaseTransitions: number, preferredHolder: string, renewTime: string,
            strategy: string}
      timeouts: []
      wait: []
      wait_for: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: coordination.k8s.io/v1, kind: Lease, name: janitor.example.com, namespace: tools}
- mode: managed
  type: kubernetes_manifest
  name: persistentvolumeclaim_widgets_data
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      computed_fields: [metadata.labels, metadata.annotations, spec]
      field_manager:
      - {force_conflicts: true, name: kubegrant}
      manifest:
        value:
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/PersistentVolumeClaim/widgets/data'}
            labels: {kubegrant/project: acme}
            name: data
            namespace: widgets
          spec:
            accessModes: [ReadWriteOnce]
            resources:
              requests: {storage: 1Gi}
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations:
            - object
            - {kubegrant/owner: string}
            labels:
            - object
            - {kubegrant/project: string}
            name: string
            namespace: string
          spec:
          - object
          - accessModes:
            - tuple
            - [string]
            resources:
            - object
            - requests:
              - object
              - {storage: string}
      object:
        value:
          apiVersion: v1
          kind: PersistentVolumeClaim
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/PersistentVolumeClaim/widgets/data'}
            creationTimestamp: null
            deletionGracePeriodSeconds: null
            deletionTimestamp: null
            finalizers: [kubernetes.io/pvc-protection]
            generateName: null
            generation: null
            labels: {kubegrant/project: acme}
            managedFields: null
            name: data
            namespace: widgets
            ownerReferences: null
            resourceVersion: null
            selfLink: null
            uid: null
          spec:
            accessModes: [ReadWriteOnce]
            dataSource: {apiGroup: null, kind: null, name: null}
            dataSourceRef: {apiGroup: null, kind: null, name: null, namespace: null}
            resources:
              limits: null
              requests: {storage: 1Gi}
            selector: {matchExpressions: null, matchLabels: null}
            storageClassName: null
            volumeAttributesClassName: null
            volumeMode: Filesystem
            volumeName: null
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations: [map, string]
            creationTimestamp: string
            deletionGracePeriodSeconds: number
            deletionTimestamp: string
            finalizers: [list, string]
            generateName: string
            generation: number
            labels: [map, string]
            managedFields:
            - tuple
            - - - object
                - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
            name: string
            namespace: string
            ownerReferences:
            - list
            - - object
              - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
            resourceVersion: string
            selfLink: string
            uid: string
          spec:
          - object
          - accessModes: [list, string]
            dataSource:
            - object
            - {apiGroup: string, kind: string, name: string}
            dataSourceRef:
            - object
            - {apiGroup: string, kind: string, name: string, namespace: string}
            resources:
            - object
            - limits: [map, string]
              requests: [map, string]
            selector:
            - object
            - matchExpressions:
              - list
              - - object
                - key: string
                  operator: string
                  values: [list, string]
              matchLabels: [map, string]
            storageClassName: string
            volumeAttributesClassName: string
            volumeMode: string
            volumeName: string
      timeouts: []
      wait: []
      wait_for: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: PersistentVolumeClaim, name: data, namespace: widgets}
- mode: managed
  type: kubernetes_manifest
  name: validatingwebhookconfiguration_widgets
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      computed_fields: [metadata.labels, metadata.annotations, webhooks]
      field_manager:
      - {force_conflicts: true, name: kubegrant}
      manifest:
        value:
          apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingWebhookConfiguration
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/ValidatingWebhookConfiguration.admissionregistration.k8s.io//widgets'}
            labels: {kubegrant/project: acme}
            name: widgets
          webhooks:
          - admissionReviewVersions: [v1]
            clientConfig:
              service: {name: widgets, namespace: widgets}
            name: widgets.example.com
            rules:
            - apiGroups: [example.com]
              apiVersions: [v1]
              operations: [CREATE]
              resources: [absent]
            sideEffects: None
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations:
            - object
            - {kubegrant/owner: string}
            labels:
            - object
            - {kubegrant/project: string}
            name: string
          webhooks:
          - tuple
          - - - object
              - admissionReviewVersions:
                - tuple
                - [string]
                clientConfig:
                - object
                - service:
                  - object
                  - {name: string, namespace: string}
                name: string
                rules:
                - tuple
                - - - object
                    - apiGroups:
                      - tuple
                      - [string]
                      apiVersions:
                      - tuple
                      - [string]
                      operations:
                      - tuple
                      - [string]
                      resources:
                      - tuple
                      - [string]
                sideEffects: string
      object:
        value:
          apiVersion: admissionregistration.k8s.io/v1
          kind: ValidatingWebhookConfiguration
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:operators/ValidatingWebhookConfiguration.admissionregistration.k8s.io//widgets'}
            creationTimestamp: null
            deletionGracePeriodSeconds: null
            deletionTimestamp: null
            finalizers: null
            generateName: null
            generation: null
            labels: {kubegrant/project: acme}
            managedFields: null
            name: widgets
            namespace: null
            ownerReferences: null
            resourceVersion: null
            selfLink: null
            uid: null
          webhooks:
          - admissionReviewVersions: [v1]
            clientConfig:
              caBundle: null
              service: {name: widgets, namespace: widgets, path: null, port: 443}
              url: null
            failurePolicy: Fail
            matchConditions: null
            matchPolicy: Equivalent
            name: widgets.example.com
            namespaceSelector: {matchExpressions: null, matchLabels: null}
            objectSelector: {matchExpressions: null, matchLabels: null}
            rules:
            - apiGroups: [example.com]
              apiVersions: [v1]
              operations: [CREATE]
              resources: [absent]
              scope: '*'
            sideEffects: None
            timeoutSeconds: 10
        type:
        - object
        - apiVersion: string
          kind: string
          metadata:
          - object
          - annotations: [map, string]
            creationTimestamp: string
            deletionGracePeriodSeconds: number
            deletionTimestamp: string
            finalizers: [list, string]
            generateName: string
            generation: number
            labels: [map, string]
            managedFields:
            - tuple
            - - - object
                - {apiVersion: string, fieldsType: string, fieldsV1: dynamic, manager: string, operation: string, subresource: string, time: string}
            name: string
            namespace: string
            ownerReferences:
            - list
            - - object
              - {apiVersion: string, blockOwnerDeletion: bool, controller: bool, kind: string, name: string, uid: string}
            resourceVersion: string
            selfLink: string
            uid: string
          webhooks:
          - list
          - - object
            - admissionReviewVersions: [list, string]
              clientConfig:
              - object
              - caBundle: string
                service:
                - object
                - {name: string, namespace: string, path: string, port: number}
                url: string
              failurePolicy: string
              matchConditions:
              - list
              - - object
                - {expression: string, name: string}
              matchPolicy: string
              name: string
              namespaceSelector:
              - object
              - matchExpressions:
                - list
                - - object
                  - key: string
                    operator: string
                    values: [list, string]
                matchLabels: [map, string]
              objectSelector:
              - object
              - matchExpressions:
                - list
                - - object
                  - key: string
                    operator: string
                    values: [list, string]
                matchLabels: [map, string]
              rules:
              - list
              - - object
                - apiGroups: [list, string]
                  apiVersions: [list, string]
                  operations: [list, string]
                  resources: [list, string]
                  scope: string
              sideEffects: string
              timeoutSeconds: number
      timeouts: []
      wait: []
      wait_for: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, name: widgets, namespace: ''}
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_binding_v1.widgets, kubernetes_cluster_role_v1.widgets,
      kubernetes_manifest.configmap_widgets_settings, kubernetes_manifest.daemonset_widgets_agent, kubernetes_manifest.job_widgets_setup, kubernetes_manifest.persistentvolumeclaim_widgets_data,
      kubernetes_secret_v1.widgets_login, kubernetes_service_account_v1.widgets_widgets, terraform_data.project_home, terraform_data.shape_clusterrolebinding_widgets,
      terraform_data.shape_job_job_widgets_setup, terraform_data.shape_secret_widgets_login, terraform_data.shape_widgets]
- mode: managed
  type: kubernetes_role_binding_v1
  name: tools_janitor-leader-election
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: tools/janitor-leader-election
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/RoleBinding/tools/janitor-leader-election'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: janitor-leader-election
        namespace: tools
        resource_version: '267'
        uid: f7f4178b-cd3a-48bd-8eee-dcf491986c51
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: Role, name: janitor-leader-election}
      subject:
      - {api_group: '', kind: ServiceAccount, name: janitor, namespace: tools}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: janitor-leader-election, namespace: tools}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, kubernetes_role_v1.tools_janitor-leader-election, kubernetes_service_account_v1.tools_janitor,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_role_v1
  name: tools_janitor-leader-election
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: tools/janitor-leader-election
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/Role/tools/janitor-leader-election'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: janitor-leader-election
        namespace: tools
        resource_version: '263'
        uid: e566b981-3f4e-46d7-9f6d-f3730fc82be5
      rule:
      - api_groups: ['']
        resource_names: null
        resources: [events]
        verbs: [create, patch]
      - api_groups: [coordination.k8s.io]
        resource_names: [janitor.example.com]
        resources: [leases]
        verbs: [get, patch, update]
      - api_groups: [events.k8s.io]
        resource_names: null
        resources: [events]
        verbs: [create, patch]
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: Role, name: janitor-leader-election, namespace: tools}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, terraform_data.project_home]
- mode: managed
  type: kubernetes_secret_v1
  name: widgets_login
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      binary_data: null
      binary_data_wo: null
      binary_data_wo_revision: null
      data: {password: placeholder}
      data_wo: null
      data_wo_revision: null
      id: widgets/login
      immutable: false
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/Secret/widgets/login'}
        generate_name: ''
        generation: 0
        labels: {kubegrant/project: acme}
        name: login
        namespace: widgets
        resource_version: '261'
        uid: a6922a6a-a2d2-4829-a393-d4e06d08e7ce
      timeouts: null
      type: Opaque
      wait_for_service_account_token: false
    sensitive_attributes:
    - - {type: get_attr, value: binary_data}
    - - {type: get_attr, value: data}
    identity_schema_version: 1
    identity: {api_version: v1, kind: Secret, name: login, namespace: widgets}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjo2MDAwMDAwMDAwMH19
    dependencies: [terraform_data.shape_secret_widgets_login]
- mode: managed
  type: kubernetes_service_account_v1
  name: tools_janitor
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      automount_service_account_token: true
      default_secret_name: ''
      id: tools/janitor
      image_pull_secret: []
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/ServiceAccount/tools/janitor'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: janitor
        namespace: tools
        resource_version: '260'
        uid: 511b15cd-8075-4baa-82fb-e20da13213ff
      secret: []
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: ServiceAccount, name: janitor, namespace: tools}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjozMDAwMDAwMDAwMH19
- mode: managed
  type: kubernetes_service_account_v1
  name: widgets_widgets
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      automount_service_account_token: true
      default_secret_name: ''
      id: widgets/widgets
      image_pull_secret: []
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:operators/ServiceAccount/widgets/widgets'}
        generate_name: ''
        generation: 0
        labels: {kubegrant/project: acme}
        name: widgets
        namespace: widgets
        resource_version: '259'
        uid: 6cb41d3b-7e41-43ad-9c41-f92144463274
      secret: []
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: ServiceAccount, name: widgets, namespace: widgets}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjozMDAwMDAwMDAwMH19
- mode: managed
  type: terraform_data
  name: project_home
  provider: provider["terraform.io/builtin/terraform"].this_state_belongs_to_a_project__set_project_in_the_spec__or_give_the_spec_its_own_backend_prefix
  instances:
  - schema_version: 0
    attributes:
      id: 288a93fb-108e-0c39-41e7-3cc7353371ae
      input:
        value: {cluster: <uid of kube-system>, project: acme}
        type:
        - object
        - {cluster: string, project: string}
      output:
        value: {cluster: <uid of kube-system>, project: acme}
        type:
        - object
        - {cluster: string, project: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.kubernetes_namespace_v1.project]
- mode: managed
  type: terraform_data
  name: pull-secrets_tools_janitor
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 6c7eca92-4459-45dc-be96-6ce46c8169e5
      input: {value: none, type: string}
      output: {value: none, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
- mode: managed
  type: terraform_data
  name: shape_clusterrolebinding_widgets
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 208a9c4f-a611-fc06-b5de-ff27a32f8751
      input: {value: ServiceAccounts, type: string}
      output: {value: ServiceAccounts, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
- mode: managed
  type: terraform_data
  name: shape_janitor
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 12de9718-e5e4-05cb-2fc7-09d5bb4c78ce
      input: {value: plain, type: string}
      output: {value: plain, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
- mode: managed
  type: terraform_data
  name: shape_job_job_widgets_setup
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: bcea9162-c6e4-8e52-2fd6-10226b341175
      input: {value: e7d9fcafde40, type: string}
      output: {value: e7d9fcafde40, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
- mode: managed
  type: terraform_data
  name: shape_secret_widgets_login
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 34406211-2706-4747-602b-f424e9d220a5
      input: {value: filled, type: string}
      output: {value: filled, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
- mode: managed
  type: terraform_data
  name: shape_widgets
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: a00c079b-5ba3-5328-a26f-93c30bcb8429
      input: {value: plain, type: string}
      output: {value: plain, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
check_results:
- object_kind: resource
  config_addr: terraform_data.project_home
  status: pass
  objects:
  - {object_addr: terraform_data.project_home, status: pass}
- object_kind: check
  config_addr: check.project
  status: pass
  objects:
  - {object_addr: check.project, status: pass}
