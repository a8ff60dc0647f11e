# Recorded from the release by tests/released/record.py. Do not edit.
version: 4
terraform_version: 1.15.5
serial: 4
lineage: 386d4ee6-1cb2-f633-26ae-2c4e74cbafb0
outputs: {}
resources:
- mode: managed
  type: kubernetes_manifest
  name: argocd_tools_managed
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      computed_fields: null
      field_manager:
      - {force_conflicts: true, name: kubegrant}
      manifest:
        value:
          apiVersion: argoproj.io/v1beta1
          kind: ArgoCD
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:instances/ArgoCD.argoproj.io/tools/managed'}
            labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
            name: managed
            namespace: tools
          spec:
            localUsers:
            - {apiKey: true, autoRenewToken: true, enabled: true, name: bot, tokenLifetime: 720h}
            rbac: {policy: 'g, bot, role:readonly

                '}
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
          spec:
          - object
          - localUsers:
            - tuple
            - - - object
                - {apiKey: bool, autoRenewToken: bool, enabled: bool, name: string, tokenLifetime: string}
            rbac:
            - object
            - {policy: string}
      object:
        value:
          apiVersion: argoproj.io/v1beta1
          kind: ArgoCD
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:instances/ArgoCD.argoproj.io/tools/managed'}
            labels: {app.kubernetes.io/managed-by: kubegrant, kubegrant/project: acme}
            name: managed
            namespace: tools
          spec:
            localUsers:
            - {apiKey: true, autoRenewToken: true, enabled: true, name: bot, tokenLifetime: 720h}
            rbac: {policy: 'g, bot, role:readonly

                '}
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
          spec:
          - object
          - localUsers:
            - tuple
            - - - object
                - {apiKey: bool, autoRenewToken: bool, enabled: bool, name: string, tokenLifetime: string}
            rbac:
            - object
            - {policy: string}
      timeouts: []
      wait: []
      wait_for: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: argoproj.io/v1beta1, kind: ArgoCD, name: managed, namespace: tools}
- mode: managed
  type: kubernetes_manifest
  name: widget_widgets_default
  provider: provider["hashicorp/kubernetes"]
  instances:
  - schema_version: 1
    attributes:
      computed_fields: [metadata.labels, metadata.annotations, spec]
      field_manager:
      - {force_conflicts: true, name: kubegrant}
      manifest:
        value:
          apiVersion: example.com/v1
          kind: Widget
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:instances/Widget.example.com/widgets/default'}
            labels: {kubegrant/project: acme}
            name: default
            namespace: widgets
          spec: {size: 1}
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
          - {size: number}
      object:
        value:
          apiVersion: example.com/v1
          kind: Widget
          metadata:
            annotations: {kubegrant/owner: 'acme/spec:instances/Widget.example.com/widgets/default'}
            labels: {kubegrant/project: acme}
            name: default
            namespace: widgets
          spec: {size: 1}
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
          - {size: number}
      timeouts: []
      wait: []
      wait_for: null
    sensitive_attributes: []
    identity_schema_version: 1
    identity: {api_version: example.com/v1, kind: Widget, name: default, namespace: widgets}
- mode: managed
  type: terraform_data
  name: project_home
  provider: provider["terraform.io/builtin/terraform"].this_state_belongs_to_a_project__set_project_in_the_spec__or_give_the_spec_its_own_backend_prefix
  instances:
  - schema_version: 0
    attributes:
      id: 8c05f14a-1847-4ded-69ff-2f82b53c8666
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
check_results:
- object_kind: check
  config_addr: check.project
  status: pass
  objects:
  - {object_addr: check.project, status: pass}
- object_kind: resource
  config_addr: terraform_data.project_home
  status: pass
  objects:
  - {object_addr: terraform_data.project_home, status: pass}
