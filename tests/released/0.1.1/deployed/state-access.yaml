# Recorded from the release by tests/released/record.py. Do not edit.
version: 4
terraform_version: 1.15.5
serial: 32
lineage: 1e7ea9ff-46a0-5207-a2a8-338ad81d3e7f
outputs: {}
resources:
- mode: managed
  type: kubernetes_cluster_role_binding_v1
  name: expire-admin-on-call-example-com-2120cccf251f
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: expire-admin-on-call-example-com-2120cccf251f
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//expire-admin-on-call-example-com-2120cccf251f'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: expire-admin-on-call-example-com-2120cccf251f
        resource_version: '250'
        uid: 60cddb56-cebb-467b-ac3f-f47a113cf5f2
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: expire-admin-on-call-example-com-2120cccf251f}
      subject:
      - {api_group: '', kind: ServiceAccount, name: expire-admin-on-call-example-com-2120cccf251f, namespace: kubegrant-expiry}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: expire-admin-on-call-example-com-2120cccf251f}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_v1.expire-admin-on-call-example-com-2120cccf251f,
      kubernetes_service_account_v1.kubegrant-expiry_expire-admin-on-call-example-com-2120cccf251f, terraform_data.declared_namespace_kubegrant-expiry,
      terraform_data.project_home, terraform_data.shape_expire-admin-on-call-example-com-2120cccf251f]
- mode: managed
  type: kubernetes_cluster_role_binding_v1
  name: expire-view-visitor-example-com-f2b4b77d4d38
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: expire-view-visitor-example-com-f2b4b77d4d38
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//expire-view-visitor-example-com-f2b4b77d4d38'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: expire-view-visitor-example-com-f2b4b77d4d38
        resource_version: '252'
        uid: ec529e1f-1656-4f4c-9fe8-9d6be2df8115
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: expire-view-visitor-example-com-f2b4b77d4d38}
      subject:
      - {api_group: '', kind: ServiceAccount, name: expire-view-visitor-example-com-f2b4b77d4d38, namespace: kubegrant-expiry}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: expire-view-visitor-example-com-f2b4b77d4d38}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_v1.expire-view-visitor-example-com-f2b4b77d4d38,
      kubernetes_service_account_v1.kubegrant-expiry_expire-view-visitor-example-com-f2b4b77d4d38, terraform_data.declared_namespace_kubegrant-expiry, terraform_data.project_home,
      terraform_data.shape_expire-view-visitor-example-com-f2b4b77d4d38]
- mode: managed
  type: kubernetes_cluster_role_binding_v1
  name: legacy-viewers
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: legacy-viewers
      metadata:
      - annotations: {}
        generate_name: ''
        generation: 0
        labels: {}
        name: legacy-viewers
        resource_version: '214'
        uid: 3a5c1a9e-46be-445b-8551-ae68d5575c5a
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
      subject:
      - {api_group: '', kind: ServiceAccount, name: old, namespace: default}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: legacy-viewers}
    private: eyJzY2hlbWFfdmVyc2lvbiI6IjAifQ==
    dependencies: [data.kubernetes_resources.adopted]
- mode: managed
  type: kubernetes_cluster_role_binding_v1
  name: view-0b7d4c55-d8fa8ffabbe5
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: view-0b7d4c55-d8fa8ffabbe5
      metadata:
      - annotations: {kubegrant/display-name: Auditors, kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//view-0b7d4c55-d8fa8ffabbe5'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: view-0b7d4c55-d8fa8ffabbe5
        resource_version: '230'
        uid: c41a3ed2-cb2b-4345-83ad-2c07177467c4
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
      subject:
      - {api_group: rbac.authorization.k8s.io, kind: Group, name: 0b7d4c55, namespace: ''}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: view-0b7d4c55-d8fa8ffabbe5}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, terraform_data.project_home]
- mode: managed
  type: kubernetes_cluster_role_binding_v1
  name: view-visitor-example-com-8ebc81bceedd
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: view-visitor-example-com-8ebc81bceedd
      metadata:
      - annotations: {kubegrant/expires: '2099-02-01T12:00:00Z', kubegrant/owner: 'acme/spec:access/ClusterRoleBinding//view-visitor-example-com-8ebc81bceedd',
          kubegrant/reason: audit}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: view-visitor-example-com-8ebc81bceedd
        resource_version: '256'
        uid: a89f1c10-54d9-4e30-8f08-25cb8e05ac1e
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
      subject:
      - {api_group: rbac.authorization.k8s.io, kind: User, name: visitor@example.com, namespace: ''}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, name: view-visitor-example-com-8ebc81bceedd}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_binding_v1.expire-view-visitor-example-com-f2b4b77d4d38,
      kubernetes_cluster_role_v1.expire-view-visitor-example-com-f2b4b77d4d38, kubernetes_cron_job_v1.kubegrant-expiry_expire-view-visitor-example-com-f2b4b77d4d38,
      kubernetes_service_account_v1.kubegrant-expiry_expire-view-visitor-example-com-f2b4b77d4d38, terraform_data.declared_namespace_kubegrant-expiry, terraform_data.project_home,
      terraform_data.shape_expire-view-visitor-example-com-f2b4b77d4d38]
- mode: managed
  type: kubernetes_cluster_role_v1
  name: expire-admin-on-call-example-com-2120cccf251f
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      aggregation_rule: []
      id: expire-admin-on-call-example-com-2120cccf251f
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ClusterRole//expire-admin-on-call-example-com-2120cccf251f'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: expire-admin-on-call-example-com-2120cccf251f
        resource_version: '228'
        uid: 97958201-58d0-4739-8eef-1e159a139e70
      rule:
      - api_groups: [rbac.authorization.k8s.io]
        non_resource_urls: null
        resource_names: [admin-on-call-example-com-6c84b906691b]
        resources: [rolebindings]
        verbs: [list, delete]
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: expire-admin-on-call-example-com-2120cccf251f}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, terraform_data.project_home, terraform_data.shape_expire-admin-on-call-example-com-2120cccf251f]
- mode: managed
  type: kubernetes_cluster_role_v1
  name: expire-view-visitor-example-com-f2b4b77d4d38
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      aggregation_rule: []
      id: expire-view-visitor-example-com-f2b4b77d4d38
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ClusterRole//expire-view-visitor-example-com-f2b4b77d4d38'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: expire-view-visitor-example-com-f2b4b77d4d38
        resource_version: '227'
        uid: 1e981d28-6231-4c39-84ae-17f45ee63d9c
      rule:
      - api_groups: [rbac.authorization.k8s.io]
        non_resource_urls: null
        resource_names: [view-visitor-example-com-8ebc81bceedd]
        resources: [clusterrolebindings]
        verbs: [delete]
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: expire-view-visitor-example-com-f2b4b77d4d38}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, terraform_data.project_home, terraform_data.shape_expire-view-visitor-example-com-f2b4b77d4d38]
- mode: managed
  type: kubernetes_cluster_role_v1
  name: legacy-reader
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      aggregation_rule: []
      id: legacy-reader
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ClusterRole//legacy-reader'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: legacy-reader
        resource_version: '229'
        uid: f565ce0e-9d04-4fbb-b361-b576f8d8a15f
      rule:
      - api_groups: ['']
        non_resource_urls: []
        resource_names: []
        resources: [configmaps]
        verbs: [get]
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: legacy-reader}
    private: bnVsbA==
    dependencies: [data.external.project, data.kubernetes_namespace_v1.project, terraform_data.project_home, terraform_data.shape_legacy-reader]
- mode: managed
  type: kubernetes_cron_job_v1
  name: kubegrant-expiry_expire-admin-on-call-example-com-2120cccf251f
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: kubegrant-expiry/expire-admin-on-call-example-com-2120cccf251f
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/CronJob.batch/kubegrant-expiry/expire-admin-on-call-example-com-2120cccf251f'}
        generate_name: ''
        generation: 1
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: expire-admin-on-call-example-com-2120cccf251f
        namespace: kubegrant-expiry
        resource_version: '253'
        uid: cb2a32d6-2ff0-45d9-a6fc-ec2393a992de
      spec:
      - concurrency_policy: Allow
        failed_jobs_history_limit: 1
        job_template:
        - metadata:
          - annotations: null
            generate_name: ''
            generation: 0
            labels: {app.kubernetes.io/managed-by: kubegrant}
            name: ''
            namespace: ''
            resource_version: ''
            uid: ''
          spec:
          - active_deadline_seconds: 0
            backoff_limit: 6
            backoff_limit_per_index: 0
            completion_mode: ''
            completions: 1
            manual_selector: false
            max_failed_indexes: 0
            parallelism: 1
            pod_failure_policy: []
            selector: []
            template:
            - metadata:
              - annotations: null
                generate_name: ''
                generation: 0
                labels: {app.kubernetes.io/managed-by: kubegrant}
                name: ''
                resource_version: ''
                uid: ''
              spec:
              - active_deadline_seconds: 0
                affinity: []
                automount_service_account_token: true
                container:
                - args: [delete, rolebindings.rbac.authorization.k8s.io, --all-namespaces, --field-selector=metadata.name=admin-on-call-example-com-6c84b906691b,
                    --ignore-not-found, --wait=false]
                  command: [kubectl]
                  env: []
                  env_from: []
                  image: registry.k8s.io/kubectl:v1.34.3
                  image_pull_policy: IfNotPresent
                  lifecycle: []
                  liveness_probe: []
                  name: kubectl
                  port: []
                  readiness_probe: []
                  resources:
                  - limits: {}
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
                restart_policy: OnFailure
                runtime_class_name: ''
                scheduler_name: default-scheduler
                security_context:
                - fs_group: ''
                  fs_group_change_policy: ''
                  run_as_group: ''
                  run_as_non_root: true
                  run_as_user: '65534'
                  se_linux_options: []
                  seccomp_profile:
                  - {localhost_profile: '', type: RuntimeDefault}
                  supplemental_groups: null
                  sysctl: []
                  windows_options: []
                service_account_name: expire-admin-on-call-example-com-2120cccf251f
                share_process_namespace: false
                subdomain: ''
                termination_grace_period_seconds: 30
                toleration: []
                topology_spread_constraint: []
                volume: []
            ttl_seconds_after_finished: ''
        schedule: 0 0 1 2 *
        starting_deadline_seconds: 0
        successful_jobs_history_limit: 3
        suspend: false
        timezone: Etc/UTC
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: batch/v1, kind: CronJob, name: expire-admin-on-call-example-com-2120cccf251f, namespace: kubegrant-expiry}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiZGVsZXRlIjo2MDAwMDAwMDAwMH19
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_binding_v1.expire-admin-on-call-example-com-2120cccf251f,
      kubernetes_cluster_role_v1.expire-admin-on-call-example-com-2120cccf251f, kubernetes_service_account_v1.kubegrant-expiry_expire-admin-on-call-example-com-2120cccf251f,
      terraform_data.declared_namespace_kubegrant-expiry, terraform_data.project_home, terraform_data.shape_expire-admin-on-call-example-com-2120cccf251f]
- mode: managed
  type: kubernetes_cron_job_v1
  name: kubegrant-expiry_expire-view-visitor-example-com-f2b4b77d4d38
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: kubegrant-expiry/expire-view-visitor-example-com-f2b4b77d4d38
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/CronJob.batch/kubegrant-expiry/expire-view-visitor-example-com-f2b4b77d4d38'}
        generate_name: ''
        generation: 1
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: expire-view-visitor-example-com-f2b4b77d4d38
        namespace: kubegrant-expiry
        resource_version: '254'
        uid: 05218496-067a-443a-8adb-1061b2f42cdc
      spec:
      - concurrency_policy: Allow
        failed_jobs_history_limit: 1
        job_template:
        - metadata:
          - annotations: null
            generate_name: ''
            generation: 0
            labels: {app.kubernetes.io/managed-by: kubegrant}
            name: ''
            namespace: ''
            resource_version: ''
            uid: ''
          spec:
          - active_deadline_seconds: 0
            backoff_limit: 6
            backoff_limit_per_index: 0
            completion_mode: ''
            completions: 1
            manual_selector: false
            max_failed_indexes: 0
            parallelism: 1
            pod_failure_policy: []
            selector: []
            template:
            - metadata:
              - annotations: null
                generate_name: ''
                generation: 0
                labels: {app.kubernetes.io/managed-by: kubegrant}
                name: ''
                resource_version: ''
                uid: ''
              spec:
              - active_deadline_seconds: 0
                affinity: []
                automount_service_account_token: true
                container:
                - args: [delete, clusterrolebindings.rbac.authorization.k8s.io, view-visitor-example-com-8ebc81bceedd, --ignore-not-found, --wait=false]
                  command: [kubectl]
                  env: []
                  env_from: []
                  image: registry.k8s.io/kubectl:v1.34.3
                  image_pull_policy: IfNotPresent
                  lifecycle: []
                  liveness_probe: []
                  name: kubectl
                  port: []
                  readiness_probe: []
                  resources:
                  - limits: {}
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
                restart_policy: OnFailure
                runtime_class_name: ''
                scheduler_name: default-scheduler
                security_context:
                - fs_group: ''
                  fs_group_change_policy: ''
                  run_as_group: ''
                  run_as_non_root: true
                  run_as_user: '65534'
                  se_linux_options: []
                  seccomp_profile:
                  - {localhost_profile: '', type: RuntimeDefault}
                  supplemental_groups: null
                  sysctl: []
                  windows_options: []
                service_account_name: expire-view-visitor-example-com-f2b4b77d4d38
                share_process_namespace: false
                subdomain: ''
                termination_grace_period_seconds: 30
                toleration: []
                topology_spread_constraint: []
                volume: []
            ttl_seconds_after_finished: ''
        schedule: 0 12 1 2 *
        starting_deadline_seconds: 0
        successful_jobs_history_limit: 3
        suspend: false
        timezone: Etc/UTC
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: batch/v1, kind: CronJob, name: expire-view-visitor-example-com-f2b4b77d4d38, namespace: kubegrant-expiry}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiZGVsZXRlIjo2MDAwMDAwMDAwMH19
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_binding_v1.expire-view-visitor-example-com-f2b4b77d4d38,
      kubernetes_cluster_role_v1.expire-view-visitor-example-com-f2b4b77d4d38, kubernetes_service_account_v1.kubegrant-expiry_expire-view-visitor-example-com-f2b4b77d4d38,
      terraform_data.declared_namespace_kubegrant-expiry, terraform_data.project_home, terraform_data.shape_expire-view-visitor-example-com-f2b4b77d4d38]
- mode: managed
  type: kubernetes_role_binding_v1
  name: default_legacy-editors__a918c82fdd83
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: default/Legacy:editors
      metadata:
      - annotations: {}
        generate_name: ''
        generation: 0
        labels: {}
        name: Legacy:editors
        namespace: default
        resource_version: '213'
        uid: 392010be-cb12-4f23-837f-692df9bf6225
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
      subject:
      - {api_group: rbac.authorization.k8s.io, kind: Group, name: old, namespace: ''}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: 'Legacy:editors', namespace: default}
    private: eyJzY2hlbWFfdmVyc2lvbiI6IjAifQ==
    dependencies: [data.kubernetes_resources.adopted_default]
- mode: managed
  type: kubernetes_role_binding_v1
  name: pay-dev_edit-pay-devs-0b3c669b4981
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: pay-dev/edit-pay-devs-0b3c669b4981
      metadata:
      - annotations: {kubegrant/display-name: pay-devs, kubegrant/owner: 'acme/spec:access/RoleBinding/pay-dev/edit-pay-devs-0b3c669b4981'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: edit-pay-devs-0b3c669b4981
        namespace: pay-dev
        resource_version: '251'
        uid: 3431f9f4-bc39-4f54-9e16-de0784adecd4
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
      subject:
      - {api_group: rbac.authorization.k8s.io, kind: Group, name: pay-devs, namespace: ''}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: edit-pay-devs-0b3c669b4981, namespace: pay-dev}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_pay-dev,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_role_binding_v1
  name: shop-dev_admin-on-call-example-com-6c84b906691b
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: shop-dev/admin-on-call-example-com-6c84b906691b
      metadata:
      - annotations: {kubegrant/expires: '2099-02-01T00:00:00Z', kubegrant/owner: 'acme/spec:access/RoleBinding/shop-dev/admin-on-call-example-com-6c84b906691b',
          kubegrant/reason: checkout migration}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: admin-on-call-example-com-6c84b906691b
        namespace: shop-dev
        resource_version: '255'
        uid: 39a896fd-2660-4533-af2c-17330c2bc0d5
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
      subject:
      - {api_group: rbac.authorization.k8s.io, kind: User, name: on-call@example.com, namespace: ''}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: admin-on-call-example-com-6c84b906691b, namespace: shop-dev}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, kubernetes_cluster_role_binding_v1.expire-admin-on-call-example-com-2120cccf251f,
      kubernetes_cluster_role_v1.expire-admin-on-call-example-com-2120cccf251f, kubernetes_cron_job_v1.kubegrant-expiry_expire-admin-on-call-example-com-2120cccf251f,
      kubernetes_service_account_v1.kubegrant-expiry_expire-admin-on-call-example-com-2120cccf251f, terraform_data.declared_namespace_kubegrant-expiry,
      terraform_data.declared_namespace_shop-dev, terraform_data.project_home, terraform_data.shape_expire-admin-on-call-example-com-2120cccf251f]
- mode: managed
  type: kubernetes_role_binding_v1
  name: shop-dev_edit-shop-devs-9e5e40741089
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: shop-dev/edit-shop-devs-9e5e40741089
      metadata:
      - annotations: {kubegrant/display-name: shop-devs, kubegrant/owner: 'acme/spec:access/RoleBinding/shop-dev/edit-shop-devs-9e5e40741089'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: edit-shop-devs-9e5e40741089
        namespace: shop-dev
        resource_version: '245'
        uid: a0a95f3c-63a9-448d-a75a-1b8420ce4af3
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
      subject:
      - {api_group: rbac.authorization.k8s.io, kind: Group, name: shop-devs, namespace: ''}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: edit-shop-devs-9e5e40741089, namespace: shop-dev}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_shop-dev,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_role_binding_v1
  name: shop-dev_view-shop-contractors-4bdb8fe639ca
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: shop-dev/view-shop-contractors-4bdb8fe639ca
      metadata:
      - annotations: {kubegrant/display-name: shop-contractors, kubegrant/owner: 'acme/spec:access/RoleBinding/shop-dev/view-shop-contractors-4bdb8fe639ca'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: view-shop-contractors-4bdb8fe639ca
        namespace: shop-dev
        resource_version: '247'
        uid: 1b59b6b0-db58-4d10-8436-5c15c15016c5
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
      subject:
      - {api_group: rbac.authorization.k8s.io, kind: Group, name: shop-contractors, namespace: ''}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: view-shop-contractors-4bdb8fe639ca, namespace: shop-dev}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_shop-dev,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_role_binding_v1
  name: tools_log-reader-tools-backup-8b557851f5ca
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: tools/log-reader-tools-backup-8b557851f5ca
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/RoleBinding/tools/log-reader-tools-backup-8b557851f5ca'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: log-reader-tools-backup-8b557851f5ca
        namespace: tools
        resource_version: '248'
        uid: b1bf6cc4-2b0c-43d3-9e72-fc1d33d3e127
      role_ref:
      - {api_group: rbac.authorization.k8s.io, kind: Role, name: log-reader}
      subject:
      - {api_group: '', kind: ServiceAccount, name: backup, namespace: tools}
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: RoleBinding, name: log-reader-tools-backup-8b557851f5ca, namespace: tools}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, kubernetes_role_v1.tools_log-reader, kubernetes_service_account_v1.tools_backup,
      terraform_data.declared_namespace_tools, terraform_data.project_home]
- mode: managed
  type: kubernetes_role_v1
  name: tools_log-reader
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      id: tools/log-reader
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/Role/tools/log-reader'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: log-reader
        namespace: tools
        resource_version: '243'
        uid: ef9f6479-cb43-41b8-88a8-93a12fbe3da9
      rule:
      - api_groups: ['']
        resource_names: null
        resources: [pods, pods/log]
        verbs: [get, list]
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: rbac.authorization.k8s.io/v1, kind: Role, name: log-reader, namespace: tools}
    private: bnVsbA==
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_tools,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_service_account_v1
  name: kubegrant-expiry_expire-admin-on-call-example-com-2120cccf251f
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      automount_service_account_token: true
      default_secret_name: ''
      id: kubegrant-expiry/expire-admin-on-call-example-com-2120cccf251f
      image_pull_secret: []
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ServiceAccount/kubegrant-expiry/expire-admin-on-call-example-com-2120cccf251f'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: expire-admin-on-call-example-com-2120cccf251f
        namespace: kubegrant-expiry
        resource_version: '244'
        uid: a51a7d33-8638-4283-9c90-03fa318d3c4b
      secret: []
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: ServiceAccount, name: expire-admin-on-call-example-com-2120cccf251f, namespace: kubegrant-expiry}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjozMDAwMDAwMDAwMH19
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_kubegrant-expiry,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_service_account_v1
  name: kubegrant-expiry_expire-view-visitor-example-com-f2b4b77d4d38
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      automount_service_account_token: true
      default_secret_name: ''
      id: kubegrant-expiry/expire-view-visitor-example-com-f2b4b77d4d38
      image_pull_secret: []
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ServiceAccount/kubegrant-expiry/expire-view-visitor-example-com-f2b4b77d4d38'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: expire-view-visitor-example-com-f2b4b77d4d38
        namespace: kubegrant-expiry
        resource_version: '242'
        uid: afe7a08d-0759-407d-bd8b-1e0476b6b740
      secret: []
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: ServiceAccount, name: expire-view-visitor-example-com-f2b4b77d4d38, namespace: kubegrant-expiry}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjozMDAwMDAwMDAwMH19
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_kubegrant-expiry,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_service_account_v1
  name: pay-dev_deployer
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      automount_service_account_token: false
      default_secret_name: ''
      id: pay-dev/deployer
      image_pull_secret: []
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ServiceAccount/pay-dev/deployer'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: deployer
        namespace: pay-dev
        resource_version: '249'
        uid: 523f49e1-477d-480f-8f5c-a1a19269101b
      secret: []
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: ServiceAccount, name: deployer, namespace: pay-dev}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjozMDAwMDAwMDAwMH19
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_pay-dev,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_service_account_v1
  name: shop-dev_deployer
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      automount_service_account_token: false
      default_secret_name: ''
      id: shop-dev/deployer
      image_pull_secret: []
      metadata:
      - annotations: {kubegrant/owner: 'acme/spec:access/ServiceAccount/shop-dev/deployer'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: deployer
        namespace: shop-dev
        resource_version: '246'
        uid: 618d91a6-c43e-4e3b-a0a6-751f64572844
      secret: []
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: ServiceAccount, name: deployer, namespace: shop-dev}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjozMDAwMDAwMDAwMH19
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_shop-dev,
      terraform_data.project_home]
- mode: managed
  type: kubernetes_service_account_v1
  name: tools_backup
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 0
    attributes:
      automount_service_account_token: false
      default_secret_name: ''
      id: tools/backup
      image_pull_secret: []
      metadata:
      - annotations: {eks.amazonaws.com/role-arn: 'arn:aws:iam::123456789012:role/backup', kubegrant/owner: 'acme/spec:access/ServiceAccount/tools/backup'}
        generate_name: ''
        generation: 0
        labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
        name: backup
        namespace: tools
        resource_version: '241'
        uid: fac7467c-c750-456e-b613-99b40c2c338f
      secret: []
      timeouts: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: v1, kind: ServiceAccount, name: backup, namespace: tools}
    private: eyJlMmJmYjczMC1lY2FhLTExZTYtOGY4OC0zNDM2M2JjN2M0YzAiOnsiY3JlYXRlIjozMDAwMDAwMDAwMH19
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.declared_namespace_tools,
      terraform_data.project_home]
- mode: managed
  type: terraform_data
  name: declared_namespace_kubegrant-expiry
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 5fe4c1e8-2fd3-6df0-4dab-f8075d08ca9b
      input:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:access/Namespace//kubegrant-expiry'}
              labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme, pod-security.kubernetes.io/enforce: restricted}
              name: kubegrant-expiry
        type:
        - object
        - kubegrant_object:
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
              - {app.kubernetes.io/managed-by: string, kubegrant/project: string, pod-security.kubernetes.io/enforce: string}
              name: string
      output:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:access/Namespace//kubegrant-expiry'}
              labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme, pod-security.kubernetes.io/enforce: restricted}
              name: kubegrant-expiry
        type:
        - object
        - kubegrant_object:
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
              - {app.kubernetes.io/managed-by: string, kubegrant/project: string, pod-security.kubernetes.io/enforce: string}
              name: string
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.project_home]
- mode: managed
  type: terraform_data
  name: declared_namespace_pay-dev
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 71a8972c-2eec-f7cd-db4d-3067d53ca55b
      input:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:access/Namespace//pay-dev'}
              labels: {app.kubernetes.io/managed-by: kubegrant, env: dev, kubegrant/project: acme, kubegrant/team: pay}
              name: pay-dev
        type:
        - object
        - kubegrant_object:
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
              - {app.kubernetes.io/managed-by: string, env: string, kubegrant/project: string, kubegrant/team: string}
              name: string
      output:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:access/Namespace//pay-dev'}
              labels: {app.kubernetes.io/managed-by: kubegrant, env: dev, kubegrant/project: acme, kubegrant/team: pay}
              name: pay-dev
        type:
        - object
        - kubegrant_object:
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
              - {app.kubernetes.io/managed-by: string, env: string, kubegrant/project: string, kubegrant/team: string}
              name: string
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.project_home]
- mode: managed
  type: terraform_data
  name: declared_namespace_shop-dev
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 594cb77d-d69a-f473-467d-ccb620413d66
      input:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:access/Namespace//shop-dev'}
              labels: {app.kubernetes.io/managed-by: kubegrant, env: dev, kubegrant/project: acme, kubegrant/team: shop}
              name: shop-dev
        type:
        - object
        - kubegrant_object:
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
              - {app.kubernetes.io/managed-by: string, env: string, kubegrant/project: string, kubegrant/team: string}
              name: string
      output:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:access/Namespace//shop-dev'}
              labels: {app.kubernetes.io/managed-by: kubegrant, env: dev, kubegrant/project: acme, kubegrant/team: shop}
              name: shop-dev
        type:
        - object
        - kubegrant_object:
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
              - {app.kubernetes.io/managed-by: string, env: string, kubegrant/project: string, kubegrant/team: string}
              name: string
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.project_home]
- mode: managed
  type: terraform_data
  name: declared_namespace_tools
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 35673d17-1787-f236-6e81-96d4e0a99946
      input:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {example.com/contact: platform, kubegrant/owner: 'acme/spec:access/Namespace//tools'}
              labels: {app.kubernetes.io/managed-by: kubegrant, app.kubernetes.io/part-of: janitor, kubegrant/project: acme, pod-security.kubernetes.io/enforce: restricted,
                tier: tools}
              name: tools
        type:
        - object
        - kubegrant_object:
          - object
          - apiVersion: string
            kind: string
            metadata:
            - object
            - annotations:
              - object
              - {example.com/contact: string, kubegrant/owner: string}
              labels:
              - object
              - {app.kubernetes.io/managed-by: string, app.kubernetes.io/part-of: string, kubegrant/project: string, pod-security.kubernetes.io/enforce: string,
                tier: string}
              name: string
      output:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {example.com/contact: platform, kubegrant/owner: 'acme/spec:access/Namespace//tools'}
              labels: {app.kubernetes.io/managed-by: kubegrant, app.kubernetes.io/part-of: janitor, kubegrant/project: acme, pod-security.kubernetes.io/enforce: restricted,
                tier: tools}
              name: tools
        type:
        - object
        - kubegrant_object:
          - object
          - apiVersion: string
            kind: string
            metadata:
            - object
            - annotations:
              - object
              - {example.com/contact: string, kubegrant/owner: string}
              labels:
              - object
              - {app.kubernetes.io/managed-by: string, app.kubernetes.io/part-of: string, kubegrant/project: string, pod-security.kubernetes.io/enforce: string,
                tier: string}
              name: string
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.project_home]
- mode: managed
  type: terraform_data
  name: declared_namespace_widgets
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 9cd06fe4-4e54-b1d5-cc89-0f3402f9be17
      input:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:access/Namespace//widgets'}
              labels: {kubegrant/project: acme}
              name: widgets
        type:
        - object
        - kubegrant_object:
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
      output:
        value:
          kubegrant_object:
            apiVersion: v1
            kind: Namespace
            metadata:
              annotations: {kubegrant/owner: 'acme/spec:access/Namespace//widgets'}
              labels: {kubegrant/project: acme}
              name: widgets
        type:
        - object
        - kubegrant_object:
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
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
    dependencies: [data.external.project, data.external.project_prepare, data.kubernetes_namespace_v1.project, terraform_data.project_home]
- mode: managed
  type: terraform_data
  name: project_home
  provider: provider["terraform.io/builtin/terraform"].this_state_belongs_to_a_project__set_project_in_the_spec__or_give_the_spec_its_own_backend_prefix
  instances:
  - schema_version: 0
    attributes:
      id: ad51dac2-bc1a-f582-7f9d-bb56c0b1b093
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
  name: shape_expire-admin-on-call-example-com-2120cccf251f
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: b25ec92d-b5e8-b4b8-0505-bff16f25ba4f
      input: {value: plain, type: string}
      output: {value: plain, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
- mode: managed
  type: terraform_data
  name: shape_expire-view-visitor-example-com-f2b4b77d4d38
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: f02f6d38-c272-7819-fed3-8be4a5d8d434
      input: {value: plain, type: string}
      output: {value: plain, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
- mode: managed
  type: terraform_data
  name: shape_legacy-reader
  provider: provider["terraform.io/builtin/terraform"]
  instances:
  - schema_version: 0
    attributes:
      id: 928501d1-19a5-2d5d-82fe-c07599f0c409
      input: {value: plain, type: string}
      output: {value: plain, type: string}
      triggers_replace: null
    sensitive_attributes: []
    identity_schema_version: 0
check_results:
- object_kind: resource
  config_addr: kubernetes_role_binding_v1.shop-dev_admin-on-call-example-com-6c84b906691b
  status: pass
  objects:
  - {object_addr: kubernetes_role_binding_v1.shop-dev_admin-on-call-example-com-6c84b906691b, status: pass}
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
- object_kind: resource
  config_addr: kubernetes_cluster_role_binding_v1.view-visitor-example-com-8ebc81bceedd
  status: pass
  objects:
  - {object_addr: kubernetes_cluster_role_binding_v1.view-visitor-example-com-8ebc81bceedd, status: pass}
